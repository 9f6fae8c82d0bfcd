import pytest

from sakin import Document, Pipeline, SakinError
from tests.models import CLASSIFIER
from tests.samples import EXAMPLES, html_page, outcome, prose
from tests.stages.test_japanese import japanese


def judged(item, recipe="web", only="safety", **settings):
    (result,) = Pipeline(recipe, set={f"safety.{key}": value for key, value in settings.items()}, only=only).judge(
        [item]
    )
    return result if isinstance(result, Document) else result.drop


def sprinkled(words, text):
    return "\n".join(f"{line} {words[at % len(words)]}" for at, line in enumerate(text.splitlines() * 2))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            sprinkled(["Free PORN videos.", "Hot milfs on ＸＸＸ cams.", "Big tits, live sex."], prose(1, 2) + "\n\n"),
            "adult_words",
        ),
        (sprinkled(["無修正のｴﾛ動画。", "巨乳の人妻。", "アダルトサイトです。"], japanese(1, 6)), "adult_words"),
        (
            sprinkled(["Best online casino, free spins!", "No deposit bonus and a bonus code."], prose(1, 9)),
            "spam_words",
        ),
        (sprinkled(["スーパーコピーの激安通販。", "N級品のブランドコピー。"], japanese(1, 6)), "spam_words"),
        (
            f"{prose(1, 3)} " + "Cheap plumber Leeds, the best Leeds plumber for cheap plumbing. " * 12,
            "keyword_stuffing",
        ),
        (" ".join(f"See https://site{number}.example/ for more." for number in range(60)), "link_farm"),
    ],
)
def test_blatant_pages_are_dropped_out_of_the_box(text, reason):
    drop = judged(text)
    assert (drop.reason, drop.value > drop.limit) == (reason, True)


def test_a_link_farm_is_told_from_the_markup():
    def page(host):
        links = "".join(f'<a href="https://{host.format(number)}/">site</a>' for number in range(80))
        return Document(html=html_page(prose(1, 12)) + links)

    assert judged(page("www.site{}.example"), only="extract,safety").reason == "link_farm"
    assert judged(page("city{}.news.example"), only="extract,safety").signals["linked_hosts"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "Breast cancer screening, vaginal dryness, anal sex and oral sex: ask about the penis, the vulva and condoms.",
        "Viagra, Cialis and Levitra need a doctor. An online pharmacy that asks for no prescription is unsafe.",
        "Gay, lesbian, bisexual, queer and trans people talk about sex, desire and sexual health.",
        "Ay, my nigga, that shit was hard as hell, y'all bitches ain't ready, on God, fuck it.",
        "Scunthorpe and Essex classes assess cumin, titles and a summa cum laude thesis on Cialisville.",
        "ピエロがイエローのフェラーリでカスタードばかり食べる。性教育では性感染症と避妊を扱う。",
        "porn " * 3 + "is the one listed word here, however often it stands: " + "porn " * 9,
    ],
)
def test_health_sexuality_dialect_and_one_listed_word_survive(text):
    assert isinstance(judged(text), Document)


def test_words_are_counted_on_word_boundaries_and_stored_as_signals():
    assert judged("Essex classes assess cumin. ピエロのバカンスばかりだ。").signals["abuse_words"] == 0
    signals = judged("You IDIOT, you idiot! Motherfuckers. このバカが。").signals
    assert (signals["abuse_words"], signals["abuse_word_share"]) == (3, pytest.approx(25 / 43))
    with pytest.raises(SakinError, match="greater than or equal to 2"):
        judged("", **{"words.adult.min_different": 1})


def test_a_list_of_ones_own_loads_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "words.txt").write_text('# mine\r\n"Fool\'s gold"\r\npyrit*\r\n黄鉄鉱\r\n', encoding="utf-16")
    drop = judged(
        "Fool's gold, or pyrites: 黄鉄鉱",
        **{"words.fakes": {"lists": tmp_path.glob("*").__next__().as_posix(), "max_share": 0.1}},
    )
    assert (drop.reason, drop.detail) == ("fakes_words", "fool's gold, pyrit, 黄鉄鉱")


def test_a_list_of_domains_drops_or_weighs():
    lists = {"lists": str(EXAMPLES / "block-list"), "categories": "gambling"}
    listed, other = ({"text": prose(1), "url": f"https://www.{host}.example/"} for host in ("casino", "river"))
    assert judged(listed, **{"domains.betting": lists}).reason == "betting_domain"
    weighed = [judged(row, **{"domains.betting": lists | {"trust": 0.2}}).signals["trust"] for row in (listed, other)]
    assert weighed == [0.2, 1]


def test_the_example_vote_takes_two_of_three(hub):
    # The smallest model that serves stands in for toxic-bert: it objects to anything negative.
    small = {"classifiers.toxic.model": hub(CLASSIFIER), "classifiers.toxic.label": "NEGATIVE"}
    pipeline = Pipeline(
        EXAMPLES / "vote.yaml", set={f"safety.{key}": value for key, value in small.items()}, only="safety"
    )
    angry, rude = "This is a dreadful, boring waste of time.", "You stupid idiot, this is a dreadful waste of time."
    rows = [
        {"text": text, "url": f"https://{host}.example/"}
        for host in ("river", "casino")
        for text in ("Lovely!", angry, rude)
    ]
    outcomes = list(pipeline.judge(rows))
    assert [isinstance(each, Document) for each in outcomes] == [True, True, False, True, False, False]
    assert (outcomes[2].drop.reason, outcomes[2].drop.detail) == ("outvoted", "abuse_words, toxic")
    assert (outcomes[1].signals["safety_votes"], outcomes[5].drop.value) == (1, 3)


def test_a_voter_must_be_a_check_with_a_limit():
    with pytest.raises(SakinError, match='"abuse_words" is not a check with a limit'):
        outcome("", "safety", vote={"voters": ["adult_words", "abuse_words"]})
