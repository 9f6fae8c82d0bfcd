import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Pipeline
from sakin.stages.extract.native.inline import without_markers
from sakin.stages.extract.native.page import parse
from tests.samples import NOUNS, everything, html_page, outcome, prose

GERMAN = """In jenem Sommer führte der Fluss so wenig Wasser, dass wir ihn zu Fuß durchqueren konnten.
Am anderen Ufer fanden die Kinder zwischen den Steinen ein paar glänzende Körner, die sie für echtes Gold hielten.
Der Großvater lachte nur und erklärte ihnen geduldig, woran man den Unterschied zum Glimmer erkennen kann."""


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>one\n  two<b> th</b>ree<p>four<br>five<br><br>six", "one two three\n\nfour\nfive\n\nsix"),
        ("<h2>Title</h3>text", "Title\n\ntext"),
        ("<ul><li>a<li>b<ol><li>c<li>d</ol></ul>e", "- a\n- b\n    1. c\n    2. d\n\ne"),
        ("<table><tr><th>a<th>b<th>c<tr><td>1<td><td>3</table>", "a | b | c\n1 |  | 3"),
        ("<table><tr><td><p>a<p>b<p>c<td><p>d<p>e</table>", "a\n\nb\n\nc\n\nd\n\ne"),
        ("<pre>\nif a:<br>  <span>b</span> &lt; 1\n</pre>", "```\nif a:\n  b < 1\n```"),
        ("<pre><div>a</div><div>  ```</div></pre>", "````\na\n  ```\n````"),
        ("<p>Use <code>&lt;b&gt;</code> or <code>x</code>.", "Use `<b>` or x."),
        ("<p><ruby>砂<rp>(</rp><rt>さ</rt><rp>)</rp>金<rt>きん</ruby>を\n  探す", "砂金を探す"),
        ("a<script>'<p>b</p>'</SCRIPT><style>c</style><!-- <p>d --><svg><text>e</text></svg>f", "af"),
        ('<p title="a > b">c<span hidden>d</span> 1 < 2 &amp 3 &#146; &#x1F600; &nope; &', "c 1 < 2 & 3 ’ 😀 &nope; &"),
        ("<p>Press <button>Save</button> <del>old</del><ins>now</ins>", "Press Save now"),
        ('<table><tr><td class="linenos"><pre>1</pre><td><pre class="linenos">a</pre></table>', "```\na\n```"),
        ("<ol start=4><li>a<li>b</ol>", "4. a\n5. b"),
        ("<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e</table>", "a | b |  | c\n| d | e"),
        ("<select><option>a<option>b</select><title>t</title>c", "c"),
    ],
)
def test_structure_survives_as_text(markup, text):
    assert everything(markup) == text


def test_structure_survives_as_markdown():
    markup = (
        "<h2>Title</h2><p># not one, <code>x</code><blockquote>said</blockquote><table><tr><th>a<th>b|c<tr><td>1<td>2"
    )
    assert (
        everything(markup, True) == "## Title\n\n\\# not one, `x`\n\n> said\n\n| a | b\\|c |\n| --- | --- |\n| 1 | 2 |"
    )


PIECES = [
    *[
        "<p>",
        "</p>",
        "<div>",
        "</div>",
        "<b>",
        "</b>",
        "<li>",
        "<ul>",
        "<table>",
        "<tr>",
        "<td>",
        "</table>",
        "<a href=x>",
    ],
    *[
        "</a>",
        "<br>",
        "<x-y>",
        "</x-y>",
        "<code>",
        "</code>",
        "<h1>",
        "</h2>",
        " ",
        "\n",
        "word",
        "語",
        "&amp;",
        "&#233;",
    ],
]
WILD = [*"<>/\"'=&#;!-", "<pre>", "<script", "<math alttext=", "<!--", "<svg>", "<rt>", "<title>", "&#x", "\0", "😀"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_is_lost_doubled_or_reordered(markup):
    page = parse(markup.encode())
    blocks = "".join(page.blocks.text[start:end].tobytes().decode() for start, end in page.blocks.rows[:, :2])
    assert "".join(without_markers(blocks).split()) == "".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


@pytest.fixture(scope="module")
def markdown_pipeline():
    return Pipeline(only="extract", set={"extract.format": "markdown", "extract.comments": True})


@given(st.lists(st.sampled_from(PIECES + WILD), max_size=60).map("".join), st.binary(max_size=3))
def test_no_markup_breaks_it(markdown_pipeline, markup, stray):
    (result,) = markdown_pipeline.judge([Document(html=markup.encode() + stray)])
    assert isinstance(result, Document) or result.drop.reason == "no_text"


@pytest.mark.parametrize("markup", ["<div>" * 100_000 + "<p>deep", "<table>" + "<tr><td>1<td>2" * 300_000])
def test_huge_pages_are_extracted_once_the_limits_allow_them(markup):
    result = outcome(Document(html=markup), "extract", max_tags=10**7, max_depth=10**6, favor="recall")
    assert isinstance(result, str) or result.reason == "no_text"


def site_page(content):
    menu = "".join(f'<li class="menu-item"><a href="/{noun}">{noun.title()}</a></li>' for noun in NOUNS[:9])
    footer = '<footer><p>Copyright 2024 Example. All rights reserved.</p><a href="/p">Privacy policy</a></footer>'
    return f"<html><body><header><nav><ul>{menu}</ul></nav></header>{content}{footer}</body></html>"


def paragraphs(text):
    return "".join(f"<p>{line}</p>" for line in text.split("\n"))


def test_comments_under_an_article_are_a_setting():
    comments = "".join(f'<li class="comment"><p>{prose(seed, 1)}</p></li>' for seed in range(2, 6))
    article = f'<article><h1>On rivers</h1><div class="entry-content">{paragraphs(prose(1))}</div></article>'
    page = Document(html=site_page(f'{article}<div id="comments"><ol class="comment-list">{comments}</ol></div>'))
    assert outcome(page, "extract").removeprefix("# On rivers").split() == prose(1).split()
    assert prose(3, 1) in outcome(page, "extract", comments=True)


def test_forum_posts_are_content():
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/u">user{seed}</a></div>'
        f'<div class="postbody"><div class="content">{prose(seed, 2)}</div></div></div>'
        for seed in range(6)
    )
    text = outcome(Document(html=site_page(f'<div class="topic"><h2>Where to pan?</h2>{posts}</div>')), "extract")
    assert all(prose(seed, 2) in text for seed in range(6))
    assert "Privacy" not in text


def test_title_date_and_licence_become_fields():
    head = '<title>A &amp; B</title><script type="application/ld+json">{"datePublished": "2024-05-06"}</script>'
    licence = "https://creativecommons.org/licenses/by/4.0/"
    (document,) = Pipeline(only="extract").clean(
        [Document(html=html_page(prose(1), head) + f'<footer><a href="{licence}">CC</a>')]
    )
    assert document.metadata == {"title": "A & B", "published": "2024-05-06", "license": licence}


@pytest.mark.parametrize("extractor", ["sakin", "trafilatura"])
def test_a_page_surely_in_another_language_is_dropped_before_extraction(extractor):
    pages = [html_page(GERMAN), html_page(prose(1)).replace("<html>", '<html lang="de">')]
    german, english = Pipeline(set={"extract.extractor": extractor}).judge([Document(html=page) for page in pages])
    assert (german.stage, german.drop.reason, german.drop.detail) == ("language", "other_language", "before extraction")
    assert (german.document.language, english.language) == ("de", "en")
