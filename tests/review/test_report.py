import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import sakin
from sakin.core.pipeline import Pipeline
from sakin.recipes.resolve import load_recipe
from sakin.review import histograms, survey
from sakin.review.meanings import meaning_of
from sakin.review.rates import rates_by_origin, rates_by_words
from sakin.review.results import one_snapshot
from tests.samples import cli, column, kept, prose, write_jsonl
from tests.servers import find_program


@pytest.fixture
def browse():
    """Opens a result's report. Any error, dialog or request of the page fails the test."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_program("chromium"))
        page, trouble = browser.new_page(offline=True), []
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))

        def browse(result):
            page.goto(Path(result.location, "report.html").as_uri())
            return page

        yield browse
        browser.close()
    assert trouble == []


def test_a_slider_foretells_the_run_with_its_set_line(browse, tmp_path):
    texts = [prose(seed, 6 + seed % 20) for seed in range(60)] + [prose(70, 6) + "\nThe { is here too."]
    corpus, first = write_jsonl(tmp_path / "in.jsonl", texts), "quality.min_words=200"
    result = sakin.run(corpus, tmp_path / "first", set=[first])
    card = browse(result).locator("[data-slider*='quality.min_words']")
    for name, key, sign in (("looser", "Home", 1), ("tighter", "End", -1)):
        card.locator("input").press(key)
        moved, line = int(card.locator("output").inner_text().split()[0]), card.locator("code").inner_text()
        again = sakin.run(corpus, tmp_path / name, set=[line.removeprefix("--set ")])
        assert again.ledger.kept - result.ledger.kept == sign * moved != 0


def test_samples_are_marked_paired_masked_and_stay_text(browse, rows, tmp_path, out):
    markup = "The </script><img src=x onerror=alert(1)> of jane.doe@mail-provider.com is what we have here."
    rows.append({"url": "https://c.example/'\"><script>alert(2)</script>", "text": markup})
    result = sakin.run(write_jsonl(tmp_path / "in.jsonl", rows), out, set={"normalize.remove_tags": False})
    page = browse(result)
    page.get_by_role("link", name="repeated_line_chars", exact=True).click()
    assert set(page.locator("[id='quality.repeated_line_chars'] mark").all_inner_texts()) == {prose(1, 3)}
    pair = page.locator("[id='dedup.exact_duplicate'] .pair bdi").all_text_contents()
    assert pair == [rows[47]["url"], rows[0]["url"]]
    assert markup.replace("jane.doe@mail-provider.com", "[EMAIL]") in page.text_content("body")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_funnel_counts_characters(corpus, rows, out, small_parts):
    result = sakin.run(corpus, out)
    characters = result.manifest.characters
    assert characters["read"] == sum(len(row["text"]) for row in rows)
    assert (
        characters["kept"] == sum(map(len, column(kept(result), "text"))) == characters["pii"] - len(rows[47]["text"])
    )


def test_a_group_that_is_hit_harder_is_flagged_and_an_ordinary_one_is_not(tmp_path, out, monkeypatch):
    def row(at):
        is_hit, is_short = at % 5 == 0, at % 7 < (5 if at % 5 == 0 else 1)
        text = prose(at, 2 if is_short else 9) + (" We all went yonder." if is_hit else " We all went there.")
        return {"url": f"https://site{at % 5}.example/{at}", "text": text}

    sakin.run(write_jsonl(tmp_path / "in.jsonl", map(row, range(1400))), out)
    snapshot = one_snapshot(str(out))
    monkeypatch.setattr(survey, "MOST_RECORDS", 700)
    surveyed = survey.survey_of(snapshot)
    (flagged,) = (rate for rate in rates_by_origin(surveyed)["Host"] if rate.is_hit_harder)
    assert (flagged.group, flagged.share) == ("site0.example", pytest.approx(5 / 7, abs=0.1))
    rates = rates_by_words(snapshot, surveyed, {"dialect": ["yonder"], "all": ["went"], "none": ["zebra"]})
    assert {rate.group: rate.is_hit_harder for rate in rates} == {"dialect": True, "all": False, "none": False}
    (words := tmp_path / "words.txt").write_text("yonder\n")
    assert cli("report", out, "--group", f"dialect={words}").returncode == 0
    assert re.search(r"dialect</bdi>.*\n.*▲", (out / "default/report.html").read_text())


def test_the_size_does_not_grow_with_the_corpus(tmp_path, small_parts):
    def size(count):
        rows = [{"url": f"https://{at}.example/", "text": prose(at % (count // 2), 1 + at % 10)} for at in range(count)]
        result = sakin.run(write_jsonl(tmp_path / f"{count}.jsonl", rows), tmp_path / str(count))
        return Path(result.location, "report.html").stat().st_size

    assert size(2000) < 1.2 * size(200)


@pytest.mark.parametrize("recipe", ["web", "japanese", "multilingual", "code"])
def test_every_rule_of_the_bundled_recipes_has_a_meaning(recipe):
    reasons = {rule.reason for stage in Pipeline(load_recipe(recipe)).stages.values() for rule in stage.base.rules}
    assert reasons
    assert [reason for reason in reasons if not meaning_of(reason)] == []


@given(
    st.lists(st.floats(-1e99, 1e99), min_size=1), st.lists(st.floats(-1e99, 1e99) | st.integers(0, 10**6), max_size=2)
)
def test_any_signal_gets_a_few_rising_edges(values, bounds):
    edges = histograms._edges(np.array(values), bounds)
    assert 2 <= len(edges) <= 60
    assert (np.diff(edges) > 0).all()


def test_without_its_shards_a_report_has_the_funnel_and_says_why_no_more(corpus, out):
    folder = Path(sakin.run(corpus, out).location)
    (folder / "kept/00000000-00000.parquet").unlink()
    assert cli("report", out).returncode == 0
    assert "no samples or charts: kept/00000000-00000.parquet is missing" in (folder / "report.html").read_text()
