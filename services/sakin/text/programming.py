"""Programming languages: telling them by a file's name, and how each writes its comments."""

from typing import Any, NamedTuple

# Comments: #, //, /* */, --, ;, %, <!-- -->, (* *), and strings in triple quotes that stand alone.
HASH, SLASHES, STARS, DASHES, SEMICOLON, PERCENT, MARKUP, PARENS, DOCSTRINGS = (1 << bit for bit in range(9))
LONE_APOSTROPHE = 1 << 9  # as in Rust's 'a, so it opens no string
_C = SLASHES | STARS

PROSE, DATA, CONFIGURATION = "prose", "data", "configuration"


class Language(NamedTuple):
    name: str
    syntax: int = 0  # none where identifiers cannot be told from content


def _table(syntax: int, languages: str) -> dict[str, Language]:
    rows = (row.split() for row in languages.split(","))
    return {ending: Language(name, syntax) for name, *endings in rows for ending in endings}


_BY_ENDING = {
    **_table(HASH | DOCSTRINGS, "python py pyi pyw, cython pyx pxd, starlark bzl, elixir ex exs, julia jl"),
    **_table(HASH, "ruby rb rake gemspec, perl pl pm, shell sh bash zsh fish, r r, powershell ps1 psm1, tcl tcl"),
    **_table(HASH, "cmake cmake cmakelists.txt, make mk makefile, dockerfile dockerfile, nim nim, coffeescript coffee"),
    **_table(_C, "c c h, c++ cc cpp cxx hh hpp hxx inl ipp, cuda cu cuh, c# cs, objective-c m mm, go go, zig zig, d d"),
    **_table(_C, "java java, kotlin kt kts, scala scala sc, groovy groovy gradle, swift swift, dart dart"),
    **_table(_C, "javascript js mjs cjs jsx, typescript ts mts cts tsx, solidity sol, glsl glsl, protobuf proto"),
    **_table(_C | LONE_APOSTROPHE, "rust rs, verilog v sv"),
    **_table(_C | HASH, "php php, terraform tf, nix nix"),
    **_table(DASHES | STARS, "sql sql, lua lua"),
    **_table(DASHES | LONE_APOSTROPHE, "haskell hs, elm elm, lean lean, ada adb ads, vhdl vhd vhdl"),
    **_table(SEMICOLON | LONE_APOSTROPHE, "lisp lisp el, clojure clj cljs, scheme scm rkt, assembly asm s"),
    **_table(PARENS | SLASHES | LONE_APOSTROPHE, "ocaml ml mli, f# fs fsx, pascal pas"),
    **_table(PERCENT, "erlang erl hrl"),
    **_table(_C | MARKUP, "vue vue, svelte svelte"),
    **_table(0, "html html htm xhtml, xml xml xsd xsl xslt, css css scss sass less, fortran f f90 f95, notebook ipynb"),
    **_table(0, f"{PROSE} md markdown mdx rst txt adoc org tex readme changelog"),
    **_table(0, f"{CONFIGURATION} json yaml yml toml ini cfg conf properties"),
    **_table(0, f"{DATA} csv tsv jsonl ndjson geojson svg log dat arff pem crt key po pot afm eps ps"),
}
_UNKNOWN = Language("unknown")


def language_of(path: Any) -> Language:
    name = str(path or "").replace("\\", "/").rpartition("/")[2].lower()
    return _BY_ENDING.get(name) or _BY_ENDING.get(name.rpartition(".")[2], _UNKNOWN)
