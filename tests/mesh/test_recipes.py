import json
import shutil

import sakin
from tests.mesh.harness import STAGES
from tests.models import REGRESSOR, write_ngram_model
from tests.samples import EXAMPLES, cli, column, dropped, kept, prose, write_jsonl
from tests.servers import english_spacy_model


def test_every_recipes_example_gives_the_same_shards_on_the_mesh(mesh, out):
    # Apart, so that chats, paths and languages must survive the topics.
    mesh.start(
        "control+ingest+publish",
        "url+extract+language+code",
        STAGES.replace("url+extract+language+", "").replace("code+", ""),
    )
    for recipe in ("japanese", "multilingual", "code", "sft", "documents"):
        folder = shutil.copytree(EXAMPLES / recipe, mesh.folder / recipe)
        submitted = mesh.cli("submit", folder, f"--snapshot={recipe}", f"--recipe={recipe}", "--wait")
        assert submitted.returncode == 0, submitted.stderr
        expected = sakin.run(folder, out, snapshot=recipe, recipe=recipe).manifest
        assert expected.ledger.kept
        assert mesh.result(recipe)[2]["shards"] == [shard.model_dump() for shard in expected.shards]
    for setting in ("language_files=/etc", "overrides.a={when: {}, url: {block_lists: /etc/hostname}}"):
        refused = mesh.cli("submit", folder, "--snapshot=no", f"--set={setting}")
        assert (refused.returncode, "recipe file" in refused.stderr or "lies outside" in refused.stderr) == (1, True)


def test_edu_runs_on_the_mesh_with_signals_in_the_metrics_and_checksums_in_the_manifest(mesh, out, hub, judge):
    folder, texts = mesh.folder, [prose(seed) + "\nMargaret Wilson wrote this." for seed in range(40)]
    (folder / "cutoffs.csv").write_text(",en\n" + "".join(f"{rank},{rank}\n" for rank in range(100)))
    perplexity = write_ngram_model(folder, "en", texts) | {"cutoffs": "cutoffs.csv", "min": 1}
    scorers = {"perplexity": perplexity, "edu": {"model": hub(REGRESSOR), "max_tokens": 32, "min": None}}
    recipe = {
        "extends": "edu",
        "score": {"scorers": scorers | {"grade": judge.settings | {"min": 3}}},
        "decontam": {"benchmarks": str(write_jsonl(folder / "quiz.jsonl", texts[::3]))},
        "pii": {"presidio": {"en": english_spacy_model()}},
    }
    (folder / "mine.yaml").write_text(json.dumps(recipe))
    mesh.settings["recipe"] = str(folder / "mine.yaml")
    (service,) = mesh.start(f"control+ingest+{STAGES}+publish")
    source = write_jsonl(folder / "rows.jsonl", texts[:12])
    submitted = mesh.cli("submit", source, "--snapshot=edu", "--wait")
    assert submitted.returncode == 0, submitted.stderr
    rows, drops, manifest = mesh.result("edu")
    assert cli("run", source, "-o", out, "--recipe", folder / "mine.yaml").returncode == 0
    assert (rows, drops) == (kept(out / "default"), dropped(out / "default"))
    assert "[NAME] wrote this" in rows[0]["text"]
    assert "contaminated" in column(drops, "reason")
    assert {"score.edu.model", "score.perplexity.model[en]", "decontam.benchmarks[0]", "pii.presidio.en"} < {
        *manifest["models"]
    }
    assert service.metric("sakin_signal_count", signal="edu") >= len(rows)
