import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import sentencepiece
import tokenizers

import sakin
from sakin.stores.objects import open_store
from tests.samples import EXAMPLES, cli, column, command, files_in, kept, prose, trained_on, write_jsonl
from tests.servers import lacking, wait_until
from tests.stages.test_japanese import japanese

TOKENIZER = str(EXAMPLES / "tokenizer.json")
TEXTS = [*(prose(n, 3) for n in range(150)), japanese(1), "It ends with <|endoftext|> or </s> or [SEP].\n\n  Tabs\t🙂 "]
EVERYTHING = {
    "passes": {"dedup": {}, "paragraphs": {}, "sentences": {}, "substrings": {}},
    "tokenizer": TOKENIZER,
    "holdout": 2000,
    "mix": {"alpha": 0.3},
    "output": {"format": "megatron", "shard_size": 40_000},
}
INPUTS = {"a": [f"{prose(n)}\n{prose(n // 3, 4)}" for n in range(60)], "b": [prose(n) for n in range(50, 70)]}


def read_megatron(prefix):
    """From the format's description, and nothing of sakin's."""
    index = Path(f"{prefix}.idx").read_bytes()
    magic, version, code, sequences, documents = struct.unpack_from("<9sQBQQ", index)
    sizes, pointers, starts = (
        np.frombuffer(index, dtype, count, 34 + offset * sequences)
        for dtype, count, offset in (("<i4", sequences, 0), ("<i8", sequences, 4), ("<i8", documents, 12))
    )
    assert (magic, version, starts.tolist()) == (b"MMIDIDX\0\0", 1, list(range(sequences + 1)))
    data = Path(f"{prefix}.bin").read_bytes()
    return [
        np.frombuffer(data, {8: "<u2", 4: "<i4"}[code], size, at).tolist()
        for size, at in zip(sizes, pointers, strict=True)
    ]


def read_tokens(folder, kind):
    if kind == "megatron":
        blend = [line.split() for line in (folder / "train/blend.txt").read_text().splitlines()]
        shards = [read_megatron(folder / name) for _, name in blend]
        assert [sum(map(len, shard)) for shard in shards] == [int(weight) for weight, _ in blend]
        return [document for shard in shards for document in shard]
    if kind == "npy":
        files = sorted(folder.glob("train/*.offsets.npy"))
        return [
            part.tolist()
            for each in files
            for part in np.split(np.load(str(each).replace(".offsets", "")), np.load(each)[1:-1])
        ]
    if kind == "jsonl":
        return [json.loads(line)["input_ids"] for each in sorted(folder.glob("train/*")) for line in each.open()]
    return column(trained_on(folder), "input_ids")


@pytest.mark.parametrize("kind", ["megatron", "npy", "parquet", "jsonl"])
def test_tokens_decode_to_the_text_and_the_index_leads_back_to_the_document(built, kind):
    rows = [{"id": f"d{n}", "text": text} for n, text in enumerate(TEXTS)]
    result = built(
        {"a": rows}, tokenizer={"model": TOKENIZER, "bos": True}, output={"format": kind, "shard_size": 10_000}
    )
    folder, reference = Path(result.location), tokenizers.Tokenizer.from_file(TOKENIZER)
    documents = read_tokens(folder, kind)
    assert all(each[0] == 1 and each[-1] == 0 and min(each[1:-1]) > 1 for each in documents)
    index = [row for each in sorted(folder.glob("index/train/*")) for row in pq.read_table(each).to_pylist()]
    assert [reference.decode(each[1:-1]) for each in documents] == [TEXTS[int(row["id"][1:])] for row in index]
    assert column(index, "length") == list(map(len, documents))
    assert (index[1]["offset"], len(index), column(index, "offset").count(0) > 2) == (
        len(documents[0]),
        len(TEXTS),
        True,
    )
    assert result.manifest.mix[0].tokens == sum(map(len, documents))


def test_a_large_vocabulary_gets_wide_integers(built, tmp_path):
    model = json.loads(Path(TOKENIZER).read_text())
    model["added_tokens"] = []
    model["model"]["vocab"] |= {f"<{n}>": n for n in range(len(model["model"]["vocab"]), 70_000)}
    (tmp_path / "large.json").write_text(json.dumps(model))
    result = built(
        {"a": ["Gold."]},
        tokenizer={"model": str(tmp_path / "large.json"), "eos": "<69999>"},
        output={"format": "megatron"},
    )
    assert (read_tokens(Path(result.location), "megatron")[0][-1], result.manifest.tokenizer["dtype"]) == (
        69_999,
        "uint32",
    )


@pytest.mark.parametrize("kind", ["bpe", "unigram", "wordpiece"])
def test_a_trained_tokenizer_has_a_round_size_and_keeps_special_spellings_as_text(built, tmp_path, kind):
    source = write_jsonl(tmp_path / "text.jsonl", [*TEXTS, *map(japanese, range(50))])
    done = cli("train", "tokenizer", source, "-o", tmp_path / "mine", "--kind", kind, "--size=500")
    assert done.returncode == 0, done.stderr
    reference = tokenizers.Tokenizer.from_file(str(tmp_path / "mine/tokenizer.json"))
    assert reference.get_vocab_size() == 512
    result = built({"a": [prose(999), TEXTS[-1]]}, tokenizer=str(tmp_path / "mine"), order="input")
    fresh, special = column(trained_on(result), "input_ids")
    assert (special.count(result.manifest.tokenizer["eos"]), len(fresh) < len(prose(999)) / 1.5) == (1, True)
    assert reference.decode(fresh).split() == prose(999).split()
    assert kind == "wordpiece" or reference.decode(special) == TEXTS[-1]


def test_sentencepiece_works_and_its_normal_form_is_compared_with_the_corpuss(built, tmp_path, caplog):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS), model_prefix=tmp_path / "sp", vocab_size=200, minloglevel=2
    )
    snapshot = sakin.run(write_jsonl(tmp_path / "rows.jsonl", TEXTS[:5]), tmp_path / "clean", only="normalize").location
    result = built({"web": snapshot}, tokenizer=str(tmp_path / "sp.model"), order="input")
    reference = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "sp.model"))
    assert column(trained_on(result), "input_ids") == [reference.encode(text, add_eos=True) for text in TEXTS[:5]]
    assert "web is in NFC, but the tokenizer goes with NFKC" in caplog.text
    card = Path(result.location, "README.md").read_text()
    assert all(
        piece in card for piece in ("| `web` | 5 | 0 | 5 |", "repair_mojibake: true", "stage_versions: {normalize: 1")
    )


def test_a_bare_spec_merges_small_shards_in_order_and_masks_what_is_no_snapshot(tmp_path, out):
    for number in range(20):
        write_jsonl(tmp_path / f"in/{number:02}.jsonl", [{"text": f"Text {number} for a@example.com", "likes": number}])
    (tmp_path / "in/bad.jsonl").write_text('{"text": "Last."}\n{"text": \n')
    (tmp_path / "spec.yaml").write_text("inputs: {all: in}")
    done = cli("build", tmp_path / "spec.yaml", "-o", out)
    assert (done.returncode, "bad.jsonl: line 2: not valid JSON" in done.stderr) == (3, True)
    assert column(trained_on(out), "text") == [*(f"Text {number} for [EMAIL]" for number in range(20)), "Last."]
    assert (len(list(out.glob("train/*"))), trained_on(out)[3]["metadata"]) == (1, '{"likes":3}')


def test_the_same_spec_gives_the_same_bytes_with_any_workers_after_a_kill_and_on_s3(spec, tmp_path, bucket):
    path = spec(INPUTS, **EVERYTHING)
    assert cli("build", path, "-o", tmp_path / "whole", "--workers=1").returncode == 0
    for step in ("paragraphs/keys", "scatter"):
        process = subprocess.Popen(command("build", path, "-o", tmp_path / "killed"), stderr=subprocess.DEVNULL)
        wait_until(lambda step=step: any(tmp_path.glob(f"killed/.work/*/done/{step}/*.json")), pause=0.001)
        process.kill()
        process.wait()
    resumed = cli("build", path, "-o", tmp_path / "killed")
    assert (resumed.returncode, "load:" in resumed.stderr) == (0, False)
    assert files_in(tmp_path / "killed") == files_in(tmp_path / "whole")
    assert cli("build", path, "-o", f"{bucket}/tokens").returncode == 0
    store = open_store(f"{bucket}/tokens")
    assert {key: store.read(key) for key in store.keys("")} == files_in(tmp_path / "whole")
    assert "seed was 0 and is now 1" in cli("build", path, "-o", tmp_path / "whole", "--set=seed=1").stderr
    cli("build", path, "-o", tmp_path / "other", "--set=seed=1")
    assert files_in(tmp_path / "other")["train/00000.bin"] != store.read("train/00000.bin")


def test_ray_with_two_workers_and_the_newer_tokenizers_give_the_same_bytes(spec, tmp_path):
    path, newer = spec(INPUTS, **EVERYTHING), Path(sys.prefix, "tokenizers-1")
    # Ray looks up outside addresses when it starts, so it gets a network of its own.
    alone = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    if not (newer.exists() and shutil.which("unshare") and subprocess.run([*alone, "true"]).returncode == 0):
        lacking("a network namespace, or .venv/tokenizers-1,")
    assert cli("build", path, "-o", tmp_path / "embedded").returncode == 0
    on_ray = command("build", path, "-o", tmp_path / "ray", "--set=ray=local", "--workers=2")
    done = subprocess.run([*alone, *on_ray], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert files_in(tmp_path / "ray") == files_in(tmp_path / "embedded")
    assert cli("build", path, "-o", tmp_path / "newer", env=os.environ | {"PYTHONPATH": str(newer)}).returncode == 0
    assert files_in(tmp_path / "newer/train") == files_in(tmp_path / "embedded/train")
    assert json.loads((tmp_path / "newer/manifest.json").read_text())["libraries"]["tokenizers"].startswith("1.")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pases": {}}, "there is no setting pases; did you mean passes"),
        ({"output": {"format": "npy"}}, r"output\.format needs a tokenizer"),
        ({"holdout": {"aa": 5}}, 'no input "aa"; did you mean a'),
        ({"holdout": 10**6}, "would leave none"),
        ({"tokenizer": {"model": TOKENIZER, "eos": "<end>"}}, "has no token <end>"),
        ({"tokenizer": __file__}, "cannot be loaded"),
        ({"mix": {"tokens": "1B"}}, "needs 1,000,000,000 tokens"),
        ({"order": "levle"}, "no document has a signal"),
    ],
)
def test_a_mistake_is_named_and_the_mended_spec_may_use_the_same_output(spec, out, settings, message):
    with pytest.raises(sakin.SakinError, match=message):
        sakin.build_dataset(spec({"a": TEXTS[:5]}, **settings), out)
    assert sakin.build_dataset(spec({"a": TEXTS[:5]}), out).manifest.ledger.kept == 5


@pytest.mark.parametrize("pattern", ["", "/*/*.parquet", "/**/*.parquet"])
def test_a_build_as_input_gives_what_is_trained_on_and_no_holdout(built, out, pattern):
    build = built({"a": [prose(number) for number in range(20)]}, holdout=1000)
    again = sakin.run(build.location + pattern, out, only="url")
    assert column(kept(again), "text") == column(trained_on(build), "text")
    assert (again.problems, 0 < again.ledger.read < 20) == ([], True)
