import json
from pathlib import Path

import fasttext
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import sakin
from sakin import Document, Pipeline
from sakin.publish.language_groups import by_language
from sakin.recipes.resolve import load_recipe
from tests.samples import EXAMPLES, outcome, prose, write_jsonl

ROWS = [json.loads(line) for line in (EXAMPLES / "multilingual/rivers.jsonl").read_text().splitlines()]
TEXTS = {row["id"]: row["text"] for row in ROWS}
MALAY = "Kerajaan akan membina sebuah jambatan baru di sungai itu pada tahun hadapan untuk penduduk kampung."


def judged(text, only=None, **settings):
    (result,) = Pipeline("multilingual", set=settings, only=only).judge([text])
    return result if isinstance(result, Document) else result.drop


def test_prose_is_kept_in_each_language_and_junk_is_not():
    outcomes = list(Pipeline("multilingual").judge(ROWS))
    assert [each.language for each in outcomes[:4]] == ["de", "fr", "ru", "zh"]
    assert [each.stage for each in outcomes[4:]] == ["quality", "language"]


def test_at_least_sixty_languages_have_stop_words_of_their_own():
    overrides = load_recipe("multilingual").overrides
    lists = {each.name: each.sections.get("quality", {}).get("stop_word_list") for each in overrides}
    assert sum(map(bool, lists.values())) >= 60
    assert "und" in lists["de"]
    assert "的" in lists["zh"]


def test_scripts_without_spaces_are_measured_in_characters():
    assert judged(TEXTS["chinese"]).signals["words"] == sum(map(str.isalpha, TEXTS["chinese"]))
    thai = judged("น้ำที่นี่ใส abc", only="quality", **{"quality.min_words": 999})
    assert thai.signals["words"] == 7


def test_text_in_the_wrong_script_for_its_language_is_dropped():
    drop = judged(TEXTS["russian"], only="language", **{"language.scripts": "Latn"})
    assert (drop.reason, drop.value, drop.language[0]) == ("wrong_script", 0, "ru")
    assert judged(TEXTS["russian"]).metadata["script"] == "Cyrl"


def tiny_model(path, lines):
    path.with_suffix(".txt").write_text("\n".join(lines * 30))
    fasttext.train_supervised(str(path.with_suffix(".txt")), epoch=20, lr=1, dim=8, thread=1, verbose=0).save_model(
        str(path)
    )
    return path


def test_a_model_that_knows_transliterations_does_not_get_them_kept(tmp_path):
    model = tiny_model(tmp_path / "m.bin", [f"__label__rus_Latn {TEXTS['transliterated']}", "__label__eng_Latn the of"])
    assert judged(TEXTS["transliterated"], **{"language.model": model}).reason == "wrong_script"


def test_a_second_model_decides_between_close_languages_only(tmp_path):
    first = judged(MALAY, only="language")
    other = {"ms": "ind_Latn", "id": "zsm_Latn"}[first.language]
    model = tiny_model(tmp_path / "m.bin", [f"__label__{other} {MALAY} {TEXTS['german']}", "__label__eng_Latn the of"])
    second = judged(MALAY, only="language", **{"language.second_model": model})
    assert ({first.language, second.language}, second.language_score) == ({"id", "ms"}, first.language_score)
    assert judged(TEXTS["german"], **{"language.second_model": model}).language == "de"


def test_a_small_language_needs_a_length_and_its_usual_trigrams(tmp_path):
    assert judged("Mae'r afon yn llifo drwy'r pentref bach ac i lawr at y môr.").reason == "too_short"
    says_welsh = tiny_model(tmp_path / "m.bin", [f"__label__cym_Latn {TEXTS['french']}", "__label__eng_Latn the of"])
    assert judged(TEXTS["french"], **{"language.model": says_welsh}).reason == "odd_trigrams"


@pytest.mark.parametrize("text", ["می\u200cخواهم", "👩\u200d👩\u200d👧", "क्\u200dष", "അവന്\u200d വന്നു", "a 🏳️\u200d🌈"])
def test_joiners_stay_where_a_script_or_an_emoji_needs_them(text):
    assert outcome(f"wa\u200dter\u200cmark {text}", "normalize", remove_stray_joiners=True) == f"watermark {text}"


def test_fineweb_2s_files_load(tmp_path):
    french = {"language_score": 0.9, "stopwords": ["zut", "flûte"], "top_n_grams": [[2, 0.16]], "line_punct_thr": -1}
    (tmp_path / "fra_Latn.yml").write_text(yaml.safe_dump(french))
    (tmp_path / "cmn_Hani.yml").write_text(yaml.safe_dump({"min_avg_word_length": 3, "dup_line_frac": 0.2}))
    (tmp_path / "srp_Cyrl.yml").write_text(yaml.safe_dump({"dup_line_frac": 0.2}))
    overrides = load_recipe("multilingual", {"language_files": tmp_path}).resolved()["overrides"]
    assert overrides["fra_Latn_score"]["language"] == {"min_score": 0.9}
    assert overrides["fra_Latn"]["quality"]["min_terminal_line_share"] is None
    assert overrides["srp_Cyrl"]["when"] == {"language": ["sr"], "script": ["Cyrl"]}
    assert judged(TEXTS["french"], language_files=tmp_path).reason == "no_stop_words"
    assert judged(TEXTS["chinese"], language_files=tmp_path).language == "zh"
    (tmp_path / "deu_Latn.yml").write_text("language_score: high")
    with pytest.raises(sakin.SakinError, match=r"deu_Latn\.yml: .*min_score is 'high'"):
        load_recipe("multilingual", {"language_files": tmp_path})


def test_the_output_can_be_read_by_language(tmp_path, out):
    rows = [row for seed in range(0, 300, 100) for row in (*ROWS, *map(prose, range(seed, seed + 100)))]
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", rows), out, recipe="multilingual")
    assert result.manifest.languages == {"en": 300, "de": 1, "fr": 1, "ru": 1, "zh": 1}
    card = yaml.safe_load(Path(result.location, "README.md").read_text().split("---")[1])
    (german,) = (config for config in card["configs"] if config["config_name"] == "de")
    (shard,) = Path(result.location).glob(german["data_files"])
    assert pq.read_table(shard, filters=german["filters"])["id"].to_pylist() == ["german"]
    assert [pq.ParquetFile(shard).metadata.row_group(at).num_rows for at in (0, 1)] == [300, 4]


def test_grouping_by_language_loses_no_row_and_holds_few():
    tables = [
        pa.table({"language": [f"l{n % 40}" if n % 7 else None for n in range(at, at + 100)], "n": range(at, at + 100)})
        for at in range(0, 5000, 100)
    ]
    source = iter(tables)
    groups = by_language(source, 1000)
    written = [next(group for group in groups if len(group))]
    assert len(tables) - source.__length_hint__() < 10
    assert sorted(pa.concat_tables([*written, *groups])["n"].to_pylist()) == list(range(5000))
