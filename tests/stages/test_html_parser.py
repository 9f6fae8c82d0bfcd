"""sakin's parser finds the same visible text as lexbor, which follows the HTML standard."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.visible_text import by_lexbor, by_sakin

TEXT = ["one", "two ", "é", "<", ">", "&", "&amp", "&ampx", "&notin;", "&noti", "&#x41", "&#150;", "-", "--", "!", '"']
NESTING = [
    *["<p>", "</p>", "<div>", "</div>", "<b>", "</b>", "<a href=x>", "</a>", "<li>", "<ul>", "</ul>", "<h1>", "</h2>"],
    *["<br>", "</br>", "<pre>", "</pre>", "<code>", "</code>", "<x-y>", "</x-y>", "</body>", "</html>", "<div/>"],
]
SYNTAX = [
    *[
        "<!--",
        "-->",
        "--!>",
        "<!-->",
        "<!x>",
        "<?x>",
        "</>",
        "</ x>",
        "<a b='>'>",
        '<a b="',
        "<a b=c/>",
        "<![CDATA[",
        "]]>",
    ],
    *["<script>", "</script>", "</script ", "</scripts>", "<SCRIPT x>", "<style>", "</style>", "<title>", "</title>"],
    *["<textarea>", "</textarea>", "<iframe>", "</iframe>", "<xmp>", "</xmp>", "<template>", "</template>"],
]
FOREIGN = ["<svg>", "</svg>", "<svg/>", "<g>", "</g>", "<path/>", "<p>", "<b>", "<div>", "<br>"]
WHOLE = ["<object><p>x</object>", "<video><p>x</p></video>", "<select><option>x</select>", "<ruby>a<rt>x</ruby>"]
TABLES = ["<table>", "</table>", "<tr>", "<td>", "</td>", "<th>", "<caption>", "<tbody>"]


def pages(*pieces):
    return st.lists(st.sampled_from([each for group in pieces for each in group]), max_size=25).map(
        lambda chosen: f"<!doctype html><body>{''.join(chosen)}".encode()
    )


@settings(max_examples=1500)
@given(
    st.one_of(
        pages(TEXT, NESTING, SYNTAX), pages(TEXT, SYNTAX), pages(TEXT[:3], FOREIGN), pages(TEXT[:3], NESTING, WHOLE)
    )
)
def test_the_visible_text_is_lexbors(page):
    assert by_sakin(page) == by_lexbor(page)


@given(pages(TEXT[:3], NESTING, TABLES, WHOLE))
def test_in_tables_only_the_order_may_differ(page):
    """A browser moves text that lies between cells to before the table."""
    assert sorted(by_sakin(page)) == sorted(by_lexbor(page))


@pytest.mark.parametrize("unclosed", ["<video>x", "<object>x", "<del>", "<select><option>x", '<script src="a"/>'])
def test_an_element_that_is_never_closed_does_not_swallow_the_page(unclosed):
    assert by_sakin(f"<body>one{unclosed}<p>two".encode()) == "onetwo"
