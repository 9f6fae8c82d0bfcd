import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin.stages.normalize.stage import NormalizeSettings, NormalizeStage
from sakin.text.compatibility import nfkc
from tests.samples import outcome


@pytest.mark.parametrize(
    "text",
    [
        "本当！？（ＡＢＣ）",
        "“curly quotes” and a\u00a0hard space",
        "می\u200cخواهم",
        "👩\u200d👩\u200d👧",
        "ภาษา\u200bไทย",
        "NÃO, «CAFÉ» é Ângela; groß… weiß“",
        "a < b and c > d, List<String>, Option<i>, x<y",
        "Wrap it in <p> and </p>, or use the <br> tag.",
        "“MINHA IRMÃ” disse ele.",
        "Write &lt; for a less-than sign.",
        "An example:\n\n    <p>Indented &amp; code</p>\n",
        "<table>: the table element",
        "AT&T, R&D; ?a=1&copy=2, &madeup;",
        "Write `&amp;` or `<b>x</b>`.",
        "Code:\n```html\n<p>Fish &amp; chips</p>\n```\nDone.",
        "\tindented\n\n\n  lines  \n",
    ],
)
def test_right_text_is_left_alone(text):
    assert outcome(text, "normalize") == text


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("Itâ€™s a cafÃ©", "It’s a café"),
        ("砂金です".encode().decode("latin-1"), "砂金です"),
        ("Déjà vu\ncafÃ©", "Déjà vu\ncafé"),
        ("from Ã…land", "from Åland"),
        ("Regn – BlÃ¥bær", "Regn – Blåbær"),
        ("cafe\u0301", "café"),
        ("\ufeffsoft\u00adware\x00 \x1bzero\u200bwidth", "software zerowidth"),
        ("\x1b[1;32mgreen\x1b[0m", "green"),
        ("one\r\ntwo\rthree\u2028four", "one\ntwo\nthree\nfour"),
        ("Fish &amp; chips &#8211; it&#x27;s &amp;quot;hot&amp;quot;&shy;", 'Fish & chips – it\'s "hot"'),
        ('A <b>bold</b> <a href="/x">link</a>.<br/>Next', "A bold link.\nNext"),
        ("<p>One.</p><p>Two.</p>", "One.\nTwo."),
        ("It ends here.</div>", "It ends here."),
    ],
)
def test_what_is_certainly_wrong_is_repaired(text, repaired):
    assert outcome(text, "normalize") == repaired


def test_nfkc_is_a_setting():
    assert outcome("ＡＢＣ ｶﾞ", "normalize", form="NFKC") == "ABC ガ"


@pytest.mark.parametrize("text", ["①9時", "⒈5", "50㎡3部屋", "10⁶", "1½", "xᵃ", "㉑", "㋀1日"])
def test_nfkc_changes_no_fact(text):
    assert outcome(f"Ａ{text}", "normalize", form="NFKC") == f"A{text}"


@given(st.lists(st.sampled_from([*'<>/bp &;#`\n\rÃ©\x00\ud800é="', "amp", "```", "br"])).map("".join))
def test_no_control_character_survives(text):
    assert not set(NormalizeStage(NormalizeSettings()).normalize(text)) & set("\r\x00\ud800")


@given(st.text("かハｶﾞ\u3099e\u0301ﬁ㈱！가ᄀ\u1161 "))
def test_nfkc_equals_the_standard_librarys(text):
    assert NormalizeStage(NormalizeSettings(form="NFKC")).normalize(text) == unicodedata.normalize("NFKC", text)


@given(st.text(st.sampled_from("aeｶﾞﾊﾟか\u3099\u0301\u0323…㌔①ﬁ가\u1100\u1161\u11a8ㄱㅏ\0𝐀\U0002f800\U000e0100²½ ﷺ")))
def test_the_quick_nfkc_is_pythons(text):
    assert nfkc(text, spare_notation=False) == unicodedata.normalize("NFKC", text)
