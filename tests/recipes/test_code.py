import inspect
import json
import random
import re
import string
import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sakin
from sakin import Document, Pipeline
from sakin.stages.pii.issued_secrets import rule_set
from sakin.text.licenses import RESTRICTED, license_of
from tests.samples import dropped, kept, write_jsonl

MIT = "Copyright 2020 The authors\n\nPermission is hereby granted, free of charge, to any person obtaining a copy"
GPL = "GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007\n... use the GNU Lesser General Public License instead"
SOURCE = inspect.getsource(textwrap.TextWrapper._wrap_chunks)


def program(seed):
    return f"def step(value):\n    return value + {seed}\n"


def run_tree(root, out, files, **options):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = sakin.run(root, out, recipe="code", **options)
    return {row["id"]: row for row in kept(result)}, {row["id"]: row["reason"] for row in dropped(result)}


def judged(content, path="a.py", settings=(), **fields):
    (result,) = Pipeline("code", set=settings).judge([{"content": content, "path": path, "license": "mit"} | fields])
    return result.text if isinstance(result, Document) else result.drop.reason


def test_a_folder_of_repositories_is_judged_by_its_licence_files_and_headers(tmp_path, out):
    good, bad = run_tree(
        tmp_path / "repos",
        out,
        {
            "free/LICENSE.md": MIT,
            "free/src/a.py": program(1),
            "free/src/license.py": program(2),
            "free/src/tagged.c": "/* SPDX-License-Identifier: GPL-2.0-only */\nint main() {}",
            "free/borrowed/COPYING": GPL,
            "free/borrowed/b.py": program(3),
            "free/tests/cases.jsonl": '{"content": "x", "path": "a.py", "license": "MIT"}\nbroken',
            "free/docs/license.rst": ".. include:: ../LICENSE",
            "free/docs/conf.py": program(8),
            "free/logo.png": b"\x89PNG\r\n",
            "copyleft/COPYING": GPL,
            "copyleft/c.py": program(4),
            "copyleft/d.py": "# SPDX-License-Identifier: GPL-2.0 OR (MIT AND Apache-2.0 WITH LLVM-exception)\nimport x",
            "closed/LICENSE": "All rights reserved.",
            "closed/e.py": program(6),
            "bare/f.py": program(7),
        },
    )
    assert sorted(good) == [
        "copyleft/d.py",
        "free/LICENSE.md",
        "free/docs/conf.py",
        "free/docs/license.rst",
        "free/src/a.py",
        "free/src/license.py",
    ]
    assert json.loads(good["free/src/a.py"]["metadata"]) == {
        **{"repo": "free", "path": "src/a.py", "license": "MIT"},
        **{"programming_language": "python", "file_license": "MIT"},
    }
    others = {"bare/f.py": "no_license", "free/logo.png": "binary", "free/tests/cases.jsonl": "data_file"}
    assert bad == dict.fromkeys(bad, "license_not_allowed") | others


def test_a_clone_inherits_no_licence_and_owners_and_repositories_can_opt_out(tmp_path, out):
    (tmp_path / "opt-out.txt").write_text("\ufeff# asked\r\nShy\r\nhttps://git.example/busy/one.git\r\n")
    origin = '[core]\n[remote "origin"]\n\turl = git@git.example:{}.git\n'
    files = {"LICENSE": MIT, "d/.git/config": "", "d/a.py": program(0)}
    for number, (folder, name) in enumerate({"a": "shy/team/thing", "b": "busy/one", "c": "busy/two"}.items(), 1):
        files |= {
            f"{folder}/.git/config": origin.format(name),
            f"{folder}/LICENSE": MIT,
            f"{folder}/a.py": program(number),
        }
    good, bad = run_tree(tmp_path / "repos", out, files, set={"code.opt_out": tmp_path / "opt-out.txt"})
    assert [bad.get(f"{folder}/a.py") for folder in "abcd"] == ["opted_out", "opted_out", None, "no_license"]
    assert json.loads(good["c/a.py"]["metadata"])["repo"] == "busy/two"
    assert not any(row["text"] for row in dropped(out / "default") if row["reason"] == "opted_out")


def test_installed_packages_get_the_licence_in_their_metadata(tmp_path, out):
    files = {"pkg/a.py": program(1), "other.py": program(2), "pkg-1.dist-info/RECORD": "pkg/a.py,sha256=x,3\n"}
    good, bad = run_tree(
        tmp_path / "lib", out, files | {"pkg-1.dist-info/METADATA": "Name: pkg\nLicense: Apache 2.0\n"}
    )
    assert (list(good), bad["other.py"]) == (["pkg/a.py"], "no_license")


def test_a_link_in_a_repository_is_not_followed(tmp_path, out):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/notes.py").write_text(program(9))
    (repository := tmp_path / "repos/one").mkdir(parents=True)
    (repository / "file.py").symlink_to(tmp_path / "private/notes.py")
    (repository / "folder").symlink_to(tmp_path / "private")
    (repository / "broken").symlink_to("nowhere")
    good, bad = run_tree(tmp_path / "repos", out, {"one/LICENSE": MIT})
    assert (list(good), bad) == (["one/LICENSE"], {})


def test_only_the_byte_order_mark_and_line_ends_are_mended(tmp_path, out):
    text = 'if x:\n\ts = "ｆｕｌｌ &amp; <b>cafÃ©</b>\u200b e\u0301"  \n\n\n\x0c# 415-555-2671\n'
    saved = {f"r/{name}.py": text.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16")}
    good, _ = run_tree(tmp_path / "repos", out, saved | {"r/LICENSE": MIT}, set={"dedup.enabled": False})
    assert [good[name]["text"] for name in saved] == [text, text]


def test_tables_of_files_are_read_under_the_names_that_data_sets_use(tmp_path, out):
    write_jsonl(tmp_path / "in/a.jsonl", [{"path": "a.py", "content": program(1), "license": "apache-2.0"}])
    rows = [
        {"max_stars_repo_path": f"{n}.py", "content": program(n), "max_stars_repo_licenses": licenses}
        for n, licenses in ((2, ["MIT"]), (3, ["MIT", "GPL-3.0"]))
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in/b.parquet")
    result = sakin.run(tmp_path / "in", out, recipe="code")
    assert [json.loads(row["metadata"])["path"] for row in kept(result)] == ["a.py", "2.py"]
    assert sakin.run(result.location, out, snapshot="again", recipe="code").ledger.kept == 2
    with pytest.raises(sakin.SakinError, match='no "content" field'):
        sakin.run(write_jsonl(tmp_path / "odd.jsonl", [{"body": "x"}]), out, snapshot="odd", recipe="code")


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("web/node_modules/x/index.js", "let a;", "vendored"),
        ("third_party/zlib/zlib.h", "int a;", "vendored"),
        ("Cargo.lock", "[[package]]", "dependency_file"),
        ("web/pnpm-lock.yaml", "packages:", "dependency_file"),
        ("requirements-dev.txt", "pytest", "dependency_file"),
        ("api_pb2.py", "import x", "generated"),
        ("api.go", '// Code generated by "stringer"; DO NOT EDIT.\npackage api', "generated"),
        ("app.min.js", "let a;", "minified"),
        ("app.js", "function f(alpha){return alpha};" * 30, "minified"),
        ("table.py", "T = [\n" + "1, 22, 333,\n" * 50 + "]", "mostly_data"),
        ("a.py", "text\0more", "binary"),
        (
            "a.py",
            "# You may use it under the terms of the GNU General Public\n# License\nimport x",
            "license_not_allowed",
        ),
        ("__init__.py", "\n", "no_text"),
        ("clock.py", 'HEADER = "# Generated by us. DO NOT EDIT."\n# Ids are generated by the server.\n', None),
        ("README.md", "Unlike the GNU General Public License, this paragraph is a single long line. " * 9, None),
        ("model.py", "y = w@x.data + a@b.to(device) + x@self.weight.data", None),
        ("Main.kt", "this@MainActivity.run { start() }", None),
        ("login.py", "password = args.password2\npassword = hashSha256(given)\npassword = newPassword1", None),
        ("vendors_report.py", "import x", None),
    ],
)
def test_files_are_dropped_by_reason(path, content, reason):
    assert judged(content, path) == (reason or content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Functional Source License ... becomes the Apache License, Version 2.0", "FSL-1.1"),
        ("Under a modified version of the Apache License 2.0, with these conditions", RESTRICTED),
        ("The client is licensed under the MIT license. The rest: GNU Affero General Public License", "AGPL-3.0"),
        (f"{GPL}\nBundled:\nSPDX-License-Identifier: MIT", "GPL-3.0"),
        (f"{MIT}\n... subject to the Commons Clause", RESTRICTED),
        ("Lists packages that are under the MIT license.", None),
        ("Use of this source code is governed by a BSD-style\n// license", "BSD-3-Clause"),
        ("<!-- SPDX-License-Identifier: Apache-2.0 -->", "Apache-2.0"),
    ],
)
def test_a_mention_of_a_permissive_licence_is_not_a_grant(text, expected):
    assert license_of(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        r'"api_key = \"{}\"\n"',
        "<password>{}</password>",
        '<add key="ApiKey" value="{}"/>',
        "define('DB_PASSWORD', '{}');",
    ],
)
def test_an_assigned_secret_is_masked_in_any_syntax(line):
    assert judged(line.format("Jk3pn8XqL0vR7tYw2ZbN5mC9dF4gH6sA")) == line.format("[SECRET]")
    assert judged("Server=db;Password=u9WvnPZ5v2QE;") == "Server=db;Password=[SECRET];"


def test_the_allow_list_is_the_users():
    assert judged("import x", license="GPL-3.0-or-later", settings={"code.licenses": "GPL-3.0"}) == "import x"
    assert judged("import x", license=None, settings={"code.keep_unlicensed": True}) == "import x"
    assert judged("import x", license="MIT OR (") == "license_not_allowed"


def test_a_renamed_copy_with_other_comments_is_found_and_other_code_is_not():
    renamed = re.sub(r"\b(chunks|lines|cur_line|cur_len|width|indent|self)\b(?! %)", r"my_\1", SOURCE)
    renamed = re.sub(r'"""[\s\S]*?"""', '"""Mine."""', re.sub("# .*", "# mine", renamed))
    others = [inspect.getsource(each) for each in (textwrap.dedent, textwrap.indent, random.Random.sample)]
    others += [f"from {name} import {name}_a, {name}_b\n" for name in ("x", "y")]
    others += [f'WORDS = set("""{words}""".split())' for words in ("der die das und", "le la les et")]
    rows = [{"content": text, "path": "a.py", "license": "MIT"} for text in (SOURCE, renamed, *others)]
    outcomes = list(Pipeline("code").judge(rows))
    assert (outcomes[1].drop.reason, outcomes[1].duplicate_of) == ("near_duplicate", 0)
    assert all(isinstance(each, Document) for each in outcomes[2:])


ALPHABETS = {"x": string.ascii_letters + string.digits, "h": "0123456789abcdef", "U": string.ascii_uppercase + "234567"}
SHAPES = """akab-{h16}-{h16} ABSK{x60} da2-{h26} AKIA{U16} LTAI{x20} dnkey-{U26}-{U52} dt0c01.{U24}.{U64} dp.pt.{x43}
AIza{x35} GOCSPX-{x28} ya29.{x60} HRKU-{x60} IGQVJ{x120} {h32}-us12 key-{h32} SG.{x22}.{x43} CLOJARS_{h60} shpat_{h32}
xoxb-1{x30} sk_live_{x24} EAAA{x60} sq0atp-{x22} 123456789:AA{x33} pypi-{x160} npm_{x36} ghp_{x36} github_pat_{x82}
AKCp{x69} ATBB{x24}AB12CD34 CCIPAT_{x22}_{h40} dop_v1_{h64} oy2{h43} glpat-{x20} glc_eyJ{x90} glsa_{x32}_{h8}
pscale_tkn_{x40} NRAK-{U27} lin_api_{x40} cfat_{x40}{h8} AGE-SECRET-KEY-1{U58} hvs.{x95} {x14}.atlasv1.{x67}
pat{x14}.{h64} sk-or-v1-{h64} dckr_pat_{x27} SWMKEY-1-{x43} xai-{x80} ntn_123456789{x37} hf_{x34} sk-ant-api03-{x90}
pplx-{x48} CFPAT-{x43} pul-{h40} tvly-{x32} figd_{x40} xkeysib-{h64}-{x16} tgp_v1_{x43} llx-{x48} sqp_{h40}
sntryu_{h64} nyk_v0_{x64} sgp_{h40} vcp_{x56} nfp_{x36} rubygems_{h48} dapi{h32} cosmo_{h32} sbp_{h40}
PMAK-{h24}-{h34}"""


def test_secrets_of_more_than_fifty_kinds_are_masked_and_hashes_are_not():
    rng, pipeline = random.Random(0), Pipeline("code", only="pii")

    def filled(shape):
        return re.sub(r"\{(\w)(\d+)\}", lambda part: "".join(rng.choices(ALPHABETS[part[1]], k=int(part[2]))), shape)

    def masked(shape):
        return next(pipeline.clean([f'connect("{filled(shape)}")'])).text == 'connect("[SECRET]")'

    assert len(SHAPES.split()) > 60 < len(rule_set().rules)
    assert [shape for shape in SHAPES.split() if not masked(shape)] == []
    assert not any(map(masked, ["{h40}", "{h64}", "{h8}-{h4}-{h4}-{h4}-{h12}", "sha512-{x86}", "ghp_" + "x" * 20] * 20))
