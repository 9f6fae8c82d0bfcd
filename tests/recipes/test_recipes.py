import json
import os
from pathlib import Path

import pytest
import yaml

import sakin
from sakin.recipes.layers import bundled_recipes
from sakin.recipes.resolve import load_recipe
from tests.samples import column, dropped, kept, prose, write_jsonl


def stages(*arguments, **options):
    return [step.name for step in load_recipe(*arguments, **options).steps]


@pytest.mark.parametrize("name", bundled_recipes())
def test_each_resolved_recipe_is_pinned_and_is_itself_a_recipe(name):
    pinned, resolved = Path(__file__).with_name(f"{name}.yaml"), load_recipe(name).resolved()
    assert resolved == load_recipe(json.loads(json.dumps(resolved))).resolved()
    # The languages' limits are a file of data themselves, so a few stand for all.
    resolved["overrides"] = dict(list(resolved["overrides"].items())[:4])
    if os.getenv("SAKIN_TEST_REPIN"):
        pinned.write_text(
            yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
        )
    assert resolved == yaml.safe_load(pinned.read_text())


def test_only_keeps_pii_unless_it_is_turned_off():
    assert stages(only="dedup, language") == ["language", "pii", "dedup"]
    assert stages("web", ["pii.enabled=false"], only=["language"]) == ["language"]
    assert "pii" not in stages(load_recipe("web", ["pii.enabled=false"]).resolved())


def test_a_file_extends_a_recipe_and_its_paths_start_from_its_folder(tmp_path):
    text = "extends: web\r\nurl:\r\n  block_lists: lists\r\nlanguage: {keep: [no, jpn]}\r\ndedup: {enabled: false}\r\n"
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8-sig")
    resolved = load_recipe(tmp_path / "mine.yaml", ["quality.min_words=null"]).resolved()
    assert resolved["url"]["block_lists"] == [str(tmp_path / "lists")]
    assert (resolved["language"]["keep"], resolved["quality"]["min_words"]) == (["nb", "ja"], None)
    assert "dedup" not in resolved


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "finweb"}, "did you mean fineweb"),
        ({"overrides": ["qualty.min_words=1"]}, "did you mean quality"),
        ({"overrides": ["dedup.treshold=0.8"]}, r"did you mean dedup\.threshold"),
        ({"overrides": ["language.min_score=65"]}, r"language\.min_score is 65: .* less than or equal to 1"),
        ({"overrides": ["extract.extractor=lxml"]}, "'resiliparse', 'trafilatura' or 'justext'"),
        ({"overrides": ["dedup.threshold=0.8", "dedup.bands=9"]}, "either bands and rows, or threshold"),
        ({"overrides": ["quality.require=likes"]}, "FIELD OPERATOR VALUE"),
        ({"overrides": ["pii=false"]}, r"pii\.enabled=false"),
        ({"overrides": ["quality.min_words"]}, "STAGE.KEY=VALUE"),
        ({"only": "langauge"}, "did you mean language"),
    ],
)
def test_mistakes_are_named_with_the_nearest_right_name(options, message):
    with pytest.raises(sakin.SakinError, match=message):
        load_recipe(**options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: web\nquality:\n\tmin_words: 3", r"mine\.yaml:3: not valid YAML"),
        ("quality: {}\nquality: {}", r'mine\.yaml:2: .*"quality" is given twice'),
        ("extends: mine.yaml", "extends itself"),
        ("extend: web", "did you mean extends"),
        ("mine: {use: 'no.such:Stage'}", "cannot import"),
        ("mine: {use: 'tests.own_stages:Shouting', after: pii}", "always run last"),
    ],
)
def test_a_bad_recipe_file_is_named_with_the_place(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(sakin.SakinError, match=message):
        load_recipe(tmp_path / "mine.yaml")


def test_a_stage_of_the_users_own_runs_where_it_is_put_and_gets_its_column(tmp_path, out):
    recipe = tmp_path / "mine.yaml"
    recipe.write_text("extends: web\nloud: {use: 'tests.own_stages:Shouting', after: extract, max_capital_share: 0.5}")
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", [prose(1), "LOUD"]), out, recipe=recipe)
    assert [(row["stage"], row["value"], row["limit"]) for row in dropped(result)] == [("loud", 1, 0.5)]
    assert 0 < column(kept(result), "capital_share")[0] < 0.1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("extends:\nquality: {}", "extends has no value"),
        ("extends: WEB", r"mine.yaml: extends: .* did you mean web\?"),
        ("quality:\n\tmin_words: 3", "mine.yaml:2: .* a tab"),
        ("extends:\xa0web\nquality:\n  min_words: 3", "mine.yaml:1: .* a nonbreaking space"),
        ("```yaml\nextends: web\n```", "mine.yaml:1: .* a code fence"),
    ],
)
def test_a_pasted_recipe_gets_a_message_that_names_the_cause(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_text(content, "utf-8")
    with pytest.raises(sakin.SakinError, match=message):
        load_recipe(tmp_path / "mine.yaml")
