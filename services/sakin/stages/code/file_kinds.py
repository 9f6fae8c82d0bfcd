"""Files that nobody wrote by hand for this repository, told by their path or their head."""

import re

_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|jspm_packages|_?vendor(?:ed|s)?|third[_-]?party|3rd[_-]?party|_?externs?"
    r"|_externals?|site-packages|dist-packages|\.?venv|Pods|Carthage|Godeps)/",
    re.IGNORECASE,
)
_DEPENDENCIES = re.compile(
    r"(?:^|/)(?:[^/]*[.-]lock(?:\.json|\.yaml|b|file)?|npm-shrinkwrap\.json|go\.(?:sum|mod|work\.sum)|Pipfile|Gemfile"
    r"|(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]*\.(?:txt|in)|package\.json|composer\.json"
    r"|packages\.config|Package\.resolved|[^/]*\.(?:dist|egg)-info/.*)\Z"
)
_MINIFIED = re.compile(r"[.-](?:min|bundle)\.(?:[cm]?js|css)\Z")
_GENERATED = re.compile(
    r"(?:_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h|swift)|\.(?:g|freezed)\.dart|\.[dD]esigner\.cs|[._]generated\.\w+"
    r"|\.(?:js|css)\.map)\Z|(?:^|/)(?:__generated__|__pycache__|\.ipynb_checkpoints)/"
)
# In a comment or docstring: a generator's own source has these words in strings.
_GENERATED_MARK = re.compile(
    r"""^[ \t]*+(?:[#/*;%!<(-]++|"{3}|'{3})[^\n"']{0,80}?"""
    r"(?:@generated\b|\bdo not (?:edit|modify) (?:this file|by hand)|(?-i:DO NOT EDIT)"
    r"|\b(?:file|code|module) (?:is |was |has been )?auto(?:matically)?[- ]?generated"
    r"|\bthis (?:file|code) (?:is|was|has been) generated"
    r"|(?<![a-z] )(?<![a-z-])(?:auto(?:matically)?[- ]?generated|(?-i:Generated|Code generated)) (?:by|from) )",
    re.IGNORECASE | re.MULTILINE,
)
_HEAD = 1500


def kind_by_path(path: str) -> tuple[str, str] | None:
    """The reason to drop the file, and the part of its path that tells."""
    for reason, pattern in (
        ("vendored", _VENDORED),
        ("dependency_file", _DEPENDENCIES),
        ("minified", _MINIFIED),
        ("generated", _GENERATED),
    ):
        if found := pattern.search(path):
            return reason, found[0].strip("/")
    return None


def says_it_is_generated(text: str) -> bool:
    head = text[:_HEAD].lower()
    return ("generated" in head or "do not " in head) and bool(_GENERATED_MARK.search(text, 0, _HEAD))
