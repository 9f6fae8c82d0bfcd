import pytest

import sakin
from sakin import Document, Pipeline
from tests.samples import column, dropped, gzip_members, html_page, kept, outcome, prose, response

BY_SA = "https://creativecommons.org/licenses/by-sa/4.0/"


def test_web_honours_opt_outs_in_headers_and_meta_tags_and_samples_none_of_them(tmp_path, out):
    def page(number, head="", headers="", content_type="text/html"):
        body = html_page(prose(number), head) if content_type == "text/html" else prose(number)
        return response(body, f"https://site.example/{number}", headers=headers, content_type=content_type)

    records = [
        page(0, headers="X-Robots-Tag: noarchive\r\nx-robots-tag: noindex, NoAI\r\n"),
        page(1, headers="TDM-Reservation: 1\r\n", content_type="text/plain"),
        page(2, '<meta name="robots" content="index"><meta content="noimageai, noai" name="ROBOTS">'),
        page(3, "<meta name=tdm-reservation content=1>"),
        page(4, '<meta name="robots" content="noimageai"><meta name="tdm-reservation" content="0">'),
        page(5, '<meta name="keywords" content="noai">', "X-Robots-Tag: noimageai\r\nTDM-Reservation: 0\r\n"),
    ]
    (tmp_path / "a.warc.gz").write_bytes(gzip_members(records))
    result = sakin.run(tmp_path / "a.warc.gz", out)
    assert [(row["reason"], row["detail"], row["text"]) for row in dropped(result)] == [
        ("opted_out", "noai", None),
        ("opted_out", "tdm-reservation", None),
    ] * 2
    ignoring = sakin.run(tmp_path / "a.warc.gz", out, snapshot="all", set={"extract.honor_opt_outs": False})
    assert ["ai_opt_out" in (fields or "") for fields in column(kept(ignoring), "metadata")] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (f'<link rel="license" href="{BY_SA}">', None),
        (f'<meta name="dcterms.license" content="{BY_SA}">', None),
        ('<footer><a href="//creativecommons.org/publicdomain/zero/1.0/">Free</a></footer>', None),
        ('<a rel="license" href="http://creativecommons.org/licenses/by-nc-sa/3.0/de/">x</a>', "license_not_allowed"),
        (f'<figure><figcaption>Photo: <a rel="license" href="{BY_SA}">CC</a></figcaption></figure>', "no_license"),
        (f'<p>Read about <a href="{BY_SA}">this licence</a>.</p>', "no_license"),
        ('<meta name="license" content="CC BY - NonCommercial - ShareAlike">', "license_not_allowed"),
        (f'<footer>All rights reserved. Icons by a studio, <a href="{BY_SA}">CC</a></footer>', "no_license"),
        (f'<link rel="license" href="/terms"><div>Text is licensed under <a href="{BY_SA}">CC</a></div>', None),
        ('<link rel="license" href="/terms">', "no_license"),
    ],
)
def test_pages_can_be_chosen_by_the_licence_that_they_declare_for_themselves(markup, reason):
    page = Document(html=html_page(prose(1)).replace("</body>", f"{markup}</body>"))
    assert getattr(outcome(page, "extract", licenses=["cc0", "by-sa"]), "reason", None) == reason


def test_a_rows_licence_field_counts_too():
    rows = [{"text": "a", "license": "CC BY-SA 4.0"}, {"text": "b", "license": "cc-by-nc-4.0"}, {"text": "c"}]
    assert [each.text for each in Pipeline(only="extract", set={"extract.licenses": "by-sa"}).clean(rows)] == ["a"]
