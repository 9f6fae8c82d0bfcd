import pytest

from sakin import Document, Pipeline
from tests.samples import html_page, outcome, prose

EXTRACTORS = ["sakin", "resiliparse", "trafilatura", "justext"]
CODE = "def f(a):\n    if a:\n        if b < 2:\n            return {a: b}"


def extracted(html, **settings):
    return outcome(Document(html=html), "extract", **settings)


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_one_article_gives_the_same_text_six_times_without_its_menu(extractor):
    page = html_page(prose(1)).replace("<main>", '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><main>')
    pipeline = Pipeline(only="extract", set={"extract.extractor": extractor})
    texts = [document.text.split() for document in pipeline.clean([Document(html=page)] * 6)]
    assert texts == [prose(1).split()] * 6


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_code_is_fenced_with_its_indentation(extractor):
    block = f"<pre><code>{CODE.replace('<', '&lt;').replace('def', '<span>def</span>')}</code></pre>"
    page = html_page(prose(1)).replace("</p>", f"</p>{block}", 1)
    assert f"\n```\n{CODE}\n```\n" in extracted(page, extractor=extractor)
    assert f"\n{CODE}\n" in extracted(page, extractor=extractor, mark_code=False)


def test_code_and_inline_markup_survive_the_whole_recipe():
    block = f"<p>Write it as <code>&lt;b&gt;x&lt;/b&gt;</code> in a page.</p><pre>{CODE.replace('<', '&lt;')}</pre>"
    (document,) = Pipeline().clean([Document(html=html_page(prose(1)).replace("</main>", f"{block}</main>"))])
    assert document.text.endswith(f"Write it as `<b>x</b>` in a page.\n\n```\n{CODE}\n```")


@pytest.mark.parametrize("extractor", EXTRACTORS[:3])
def test_no_word_is_glued_or_repeated(extractor):
    page = "<html><body><main><p>Red</p>green<div><h4>Blue</h4></div></main></body></html>"
    assert extracted(page, extractor=extractor, format="text").split() == ["Red", "green", "Blue"]


def test_a_million_table_rows_are_refused_and_the_next_page_comes_out():
    pages = [Document(html="<table>" + "<tr><td>1" * 1_000_000), Document(html=html_page("A normal page."))]
    table, normal = Pipeline(only="extract").judge(pages)
    assert (table.drop.reason, table.drop.limit, normal.text) == ("too_many_tags", 200_000, "A normal page.")


def test_deep_nesting_is_refused_but_unclosed_tags_that_do_not_nest_are_not():
    assert extracted("<div>" * 5000 + "deep").reason == "too_deep"
    assert "cell" in extracted("<table>" + "<tr><td><font>cell" * 2000)


@pytest.mark.parametrize("extractor", EXTRACTORS)
@pytest.mark.parametrize("page", ["", "  ", "<html></html>", "<frameset></frameset>", "<!-- only this -->"])
def test_a_page_without_text_is_a_named_drop(extractor, page):
    assert extracted(page, extractor=extractor).reason == "no_text"
