import pytest

import sakin
from sakin import Document, Pipeline
from sakin.recipes.resolve import load_recipe
from tests.samples import column, dropped, kept, prose, write_jsonl

GERMAN = "Der Fluss führte in jenem Sommer so wenig Wasser wie nie zuvor, und die Fischer blieben zu Hause."


def reasons(items, overrides, recipe="web", **options):
    outcomes = Pipeline(recipe, set=overrides, **options).judge(items)
    return [None if isinstance(each, Document) else each.drop.reason for each in outcomes]


@pytest.mark.parametrize(
    ("when", "chosen", "other"),
    [
        ({"host": "example.org"}, {"url": "https://me@WWW.Example.org:8080/a"}, {"url": "https://notexample.org/"}),
        ({"host": "*.edu"}, {"url": "http://maths.uni.edu"}, {"url": "https://evil.example/uni.edu"}),
        ({"url": "*/forum/*"}, {"url": "http://a.example/forum/1"}, {"url": "http://a.example/blog/1"}),
        ({"kind": ["poem", "song"]}, {"kind": "song"}, {"kind": "songs"}),
        ({"tags": "short"}, {"tags": ["a", "short"]}, {}),
        ({"stats.stars": 5, "checked": True}, {"stats": {"stars": 5.0}, "checked": True}, {"stats": {"stars": 5}}),
    ],
)
def test_an_override_holds_for_the_documents_that_meet_all_its_conditions(when, chosen, other):
    rows = [{"text": prose(1, 9)} | chosen, {"text": prose(2, 9)} | other]
    overrides = {"overrides.long": {"when": when, "quality": {"min_words": 500}}}
    assert reasons(rows, overrides) == ["too_few_words", None]


def test_the_language_stage_itself_has_settings_by_language():
    overrides = {
        "language.keep": [],
        "overrides.de": {"when": {"language": "deu"}, "language": {"min_text_length": 500}},
    }
    assert reasons([GERMAN, prose(1, 1)], overrides, only="language") == ["too_short", None]


def test_a_page_is_not_dropped_early_for_a_language_that_an_override_lets_in():
    page = Document(html=f"<html lang=de><body><p>{GERMAN * 5}</p>")
    german = {"overrides.de": {"when": {"language": "de"}, "language": {"enabled": False}}}
    assert reasons([page], {}, only="extract,language") == ["other_language"]
    assert [each.language for each in Pipeline(set=german, only="extract,language").clean([page])] == ["de"]


def test_overrides_add_up_and_the_later_one_wins():
    overrides = {
        "overrides.a": {"when": {"a": 1}, "quality": {"min_words": 500, "min_characters": 9999}},
        "overrides.b": {"when": {"b": 1}, "quality": {"min_words": 5}},
    }
    rows = [{"text": prose(n, 9)} | fields for n, fields in enumerate([{"a": 1}, {"a": 1, "b": 1}, {"b": 1}])]
    assert reasons(rows, overrides) == ["too_few_words", "too_short", None]


def test_a_stage_can_run_for_some_documents_only():
    overrides = {"quality.enabled": False, "overrides.web": {"when": {"kind": "web"}, "quality": {"enabled": True}}}
    assert reasons([{"text": prose(1, 2), "kind": "web"}, prose(2, 2)], overrides) == ["too_few_words", None]
    resolved = load_recipe("web", overrides).resolved()
    assert load_recipe(resolved).resolved() == resolved


def test_an_override_does_not_bring_back_a_stage_that_is_off():
    rows = [{"text": prose(1), "url": "https://stackoverflow.com/q/1"}] * 2
    assert reasons(rows, {"dedup.enabled": False}) == [None, None]


def test_dedup_is_stricter_on_maths_hosts_and_can_be_off_for_a_category(tmp_path, out, small_parts):
    def pair(seed, **fields):
        words = prose(seed, 60).split(" ")
        copy = " ".join("changed" if at % 48 == 0 else word for at, word in enumerate(words))  # Jaccard about 0.8
        return [{"text": " ".join(words)} | fields, {"text": copy} | fields]

    rows = [row for seed in range(20) for row in pair(seed, url="https://blog.example/", kind="blog")]
    rows += [row for seed in range(20, 40) for row in pair(seed, url="https://math.stackexchange.com/q", kind="maths")]
    rows += [{"text": prose(99), "kind": "drill"}] * 9 + [{"text": rows[0]["text"], "url": "https://mathoverflow.net"}]
    drills = {"overrides.drills": {"when": {"kind": "drill"}, "dedup": {"enabled": False}}}
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", rows), out, only="dedup", set=drills)
    lost = column(dropped(result), "url")
    assert lost.count("https://blog.example/") >= 16
    assert lost.count("https://math.stackexchange.com/q") <= 2
    assert (lost.count(None), dropped(result)[-1]["reason"], dropped(result)[-1]["value"]) == (0, "exact_duplicate", 1)
    assert column(kept(result), "text").count(prose(99)) == 9


def test_bands_of_ones_own_do_not_clash_with_an_overrides_threshold():
    assert reasons([prose(1)], {"dedup.bands": 20, "dedup.rows": 5}) == [None]


def test_a_default_gives_way_to_a_later_setting_for_the_whole_stage():
    def german(*assignments):
        return load_recipe("multilingual", assignments).resolved()["overrides"]["de"]["quality"].get("min_words")

    assert german() == 46
    assert german("quality.min_words=5") is None
    assert german("quality.min_words=5", "overrides.de.quality.min_words=7") == 7


def test_paths_in_an_override_start_from_the_recipe_file(tmp_path):
    text = "extends: web\noverrides:\n  no:\n    when: {language: no}\n    safety: {words: {spam: {lists: spam.txt}}}"
    (tmp_path / "mine.yaml").write_text(text)
    override = load_recipe(tmp_path / "mine.yaml").resolved()["overrides"]["no"]
    assert override == {
        "when": {"language": ["nb"]},
        "safety": {"words": {"spam": {"lists": [str(tmp_path / "spam.txt")]}}},
    }


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"quality": {"min_words": 1}}, "needs `when`"),
        ({"when": {}, "qualty": {}}, "did you mean quality"),
        ({"when": {}, "quality": {"min_word": 1}}, r"did you mean overrides\.mine\.quality\.min_words"),
        ({"when": {}, "quality": {"min_words": -1}}, r"overrides\.mine\.quality\.min_words is -1"),
        ({"when": {"language": "German"}, "quality": {"min_words": 1}}, "not a language code"),
        ({"when": {"host": "https://a.example"}, "quality": {"min_words": 1}}, "give hosts"),
        ({"when": {"langauge": "en"}, "quality": {"min_words": 1}}, "did you mean language"),
        ({"when": {"language": "en"}, "extract": {"licenses": "by"}}, "before the language is known"),
    ],
)
def test_a_bad_override_is_named(override, message):
    with pytest.raises(sakin.SakinError, match=message):
        load_recipe("web", {"overrides.mine": override})
