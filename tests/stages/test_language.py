import random

import pytest

from sakin import Pipeline, SakinError
from sakin.scorers.language.model import BUNDLED, LanguageModel
from tests.samples import outcome, prose

SENTENCES = {
    "en": "The river was low that summer, and we could walk across it without getting our knees wet.",
    "ja": "その夏は川の水が少なくて、ひざをぬらさずに歩いて渡ることができました。",
    "de": "In jenem Sommer führte der Fluss so wenig Wasser, dass wir ihn zu Fuß durchqueren konnten.",
    "zh": "那年夏天河水很浅，我们可以走着过河，连膝盖都不会湿。",
    "ru": "Тем летом река обмелела, и мы переходили её вброд, не замочив колен.",
}


def test_the_bundled_model_is_small_and_knows_over_120_languages():
    assert BUNDLED.stat().st_size < 10_000_000
    assert len(LanguageModel(BUNDLED).languages) > 120


def test_documents_are_labelled_with_their_language():
    documents = Pipeline(only="language", set={"language.keep": []}).clean(SENTENCES.values())
    assert [document.language for document in documents] == list(SENTENCES)


@pytest.mark.parametrize("code", ["en", "eng", "eng_Latn", "EN", ["de", "en-GB"]])
def test_every_spelling_of_a_code_means_the_same(code):
    assert outcome(SENTENCES["en"], "language", keep=code) == SENTENCES["en"]
    drop = outcome(SENTENCES["ja"], "language", keep=code)
    assert (drop.reason, drop.limit, drop.language[0]) == ("other_language", 0.65, "ja")


def test_an_unknown_code_or_a_missing_model_is_refused_at_start(tmp_path):
    with pytest.raises(SakinError, match='"english" is not a language code'):
        Pipeline(set={"language.keep": "english"})
    with pytest.raises(SakinError, match="does not exist"):
        Pipeline(set={"language.model": tmp_path / "lid.bin"})
    (tmp_path / "lid.bin").write_text("not a model")
    with pytest.raises(SakinError, match="not a fastText model"):
        Pipeline(set={"language.model": tmp_path / "lid.bin"})


@pytest.mark.parametrize("junk", ["", "\n\n", "12 34 56 78 " * 30, random.Random(0).randbytes(300).hex(" ", 4)])
def test_junk_gets_a_low_score(junk):
    assert outcome(junk, "language", keep=[]).reason == "low_score"


def test_a_foreign_opening_does_not_decide():
    text = f"{SENTENCES['de']} " * 12 + prose(1, 90)
    assert outcome(text, "language") == text


def test_another_fasttext_model_can_be_used(shared_data):
    assert outcome(prose(1), "language", model=shared_data / "language/lid.176.ftz", keep="eng") == prose(1)


def test_nonbreaking_spaces_are_spaces():
    text = prose(1).replace(" ", "\xa0")
    assert outcome(text, "language") == text


def test_a_first_sample_that_is_below_the_limit_settles_nothing():
    texts = [prose(seed) for seed in range(30)]
    whole = [each.language_score for each in Pipeline(set={"language.first_sample_size": None}).clean(texts)]
    limit = sorted(whole)[15]
    kept = Pipeline(set={"language.min_score": limit}, only="language").clean(texts)
    assert {each.text for each in kept} >= {text for text, score in zip(texts, whole, strict=True) if score > limit}
