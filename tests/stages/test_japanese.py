import random
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Pipeline, SakinError
from sakin.stages.quality.swallow import SwallowSettings, SwallowStage
from tests.samples import html_page, outcome, prose

NOUNS = "川 山 村 先生 学生 手紙 図書館 市場 港 森 台所 画家 橋 医者 窓 農家 駅 質問 朝 隣人 旅 機械 歴史 島 工場 谷"
VERBS = "見つけ 運び 眺め 説明し 直し 訪ね 思い出し 測り 描き 変え 守り 渡り 迎え 調べ 探し 選び"


def japanese(seed, sentences=20):
    pick = random.Random(seed).choice

    def clause():
        first, second, third = (pick(NOUNS.split()) for _ in range(3))
        return f"{first}{pick('はがも')}{second}{pick('のでと')}{third}を{pick(VERBS.split())}"

    endings = ["ました", "ます", "たい", "ません", "そうだ", "かけた", "ながら"]
    return "\n".join(f"{clause()}、{clause()}、{clause()}{pick(endings)}。" for _ in range(sentences))


GOOD = japanese(1)


def normalized(text, **settings):
    return outcome(text, "normalize", form="NFKC", japanese_marks=True, **settings)


def judged(text, **settings):
    return SwallowStage(SwallowSettings(**settings)).judge(Document(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("１０時～１２時、すご〜い", "10時〜12時、すご〜い"),
        ("ｶﾞｲﾄﾞﾌﾞｯｸとか゛ら", "ガイドブックとがら"),
        ("Ｗｉ－Ｆｉとコ―ヒー、そして――", "Wi-Fiとコーヒー、そして――"),
        ("本稿では，３．５倍とする．次に，述べる．", "本稿では、3.5倍とする。次に、述べる。"),
        ("普通の、文、です。稀に，出る。", "普通の、文、です。稀に,出る。"),
        ("こゝろ、學校", "こゝろ、學校"),
    ],
)
def test_nfkc_is_made_safe_for_japanese(text, expected):
    assert normalized(text) == expected


def test_iteration_marks_and_old_kanji_are_settings():
    assert normalized("こゝろ、いすゞ、バナヽ、ぶゝ、學校", expand_iteration_marks=True, modernise_kanji=True) == (
        "こころ、いすず、バナナ、ぶふ、学校"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (japanese(1, 5), "too_short"),
        (f"{GOOD}\n{prose(1)}", "little_japanese"),
        (GOOD + "東京特許許可局長" * 200, "few_hiragana"),
        (GOOD + "カタカナバカリノブンデスの" * 90, "mostly_katakana"),
        ("".join(char for char in japanese(1, 40) if char not in "のにをはがとでも"), "few_particles"),
        (GOOD.replace("、", "。"), "short_sentences"),
        (GOOD.replace("。\n", "、", 17), "long_sentences"),
        (GOOD.replace("。\n", "、", 8), "overlong_sentence"),
        (GOOD.replace("。\n", "…\n", 6), "ellipsis_sentences"),
        (f"{GOOD}\n{GOOD}", "repeated_lines"),
        (GOOD + GOOD.replace("\n", ""), "repeated_sentences"),
        (GOOD + ("\n" + "あ" * 60).join("一二三四五六"), "top_2gram"),
        (GOOD + "\n" + GOOD[:200].replace("。", "ね。"), "repeated_5grams"),
    ],
)
def test_each_rule_drops_its_kind_of_text_before_nfkc_and_after(text, reason):
    assert judged(text).reason == judged(unicodedata.normalize("NFKC", text)).reason == reason


@pytest.mark.parametrize("flourish", ["。", "！？", "．", "。(^_^)", "。」", "！（＾ω＾）♪", "。★☆"])
def test_ordinary_prose_passes_with_kaomoji_and_full_width_symbols(flourish):
    text = GOOD.replace("。", flourish, 8)
    verdict = judged(text)
    assert not hasattr(verdict, "reason")
    assert verdict.signals == judged(unicodedata.normalize("NFKC", text)).signals
    assert verdict.signals["repeated_sentence_share"] == 0


def test_footer_lines_are_cut():
    assert judged(f"{GOOD}\n\nページの先頭へ\n© Example. All Rights Reserved.").segments == [GOOD]


@given(st.text("あい川", max_size=60))
def test_ngram_signals_equal_a_plain_reference(text):
    signals = judged(text).signals
    for n in range(2, min(len(text), 10) + 1):
        counts = Counter(text[at : at + n] for at in range(len(text) - n + 1))
        if n <= 4:
            assert signals[f"top_{n}gram_share"] == max(counts.values()) / counts.total()
        else:
            assert signals[f"repeated_{n}gram_share"] == sum(count > 1 for count in counts.values()) / len(counts)


@pytest.mark.parametrize(
    "address",
    [
        "〒100-0001 東京都千代田区千代田1-1",
        "大阪府大阪市北区梅田３丁目１番３号",
        "埼玉県さいたま市浦和区高砂三丁目15-1",
        "横浜市青葉区美しが丘2−10−5",
        "長野県北佐久郡軽井沢町長倉2381番地1",
        "〒１００－０００１",
    ],
)
def test_postal_addresses_are_masked(address):
    assert outcome(f"住所は{address}です", "pii", kinds="address") == "住所は[ADDRESS]です"


@pytest.mark.parametrize(
    "text", ["東京都港区に住む", "横浜市長選挙は3-2で", "大阪市立大学2019-2024年度", "京都市役所前3-4人"]
)
def test_places_without_a_house_number_are_unchanged(text):
    assert outcome(text, "pii", kinds="address") == text


def test_the_recipe_keeps_japanese_masks_it_and_drops_the_rest():
    page = html_page(f"{GOOD}\n連絡は０９０−１２３４−５６７８か東京都港区芝公園４丁目２−８までお願いします。")
    items = [
        Document(html=page),
        Document(html=page.replace("お願い", "おねがい")),
        japanese(2),
        prose(1),
        "あ" * 20_000,
    ]
    first, copy, other, english, junk = Pipeline("japanese").judge(items)
    assert first.text.endswith("連絡は[PHONE]か[ADDRESS]までお願いします。")
    assert (copy.drop.reason, other.language, english.stage) == ("near_duplicate", "ja", "language")
    assert junk.drop.reason != "error"


def test_a_limit_of_the_other_rule_set_is_refused():
    with pytest.raises(SakinError, match=r"no setting quality\.min_words"):
        Pipeline("japanese", set={"quality.min_words": 3})
