import gzip
import tarfile

import pytest

from sakin import SakinError
from tests.samples import cli, outcome


def reason(url, **settings):
    return getattr(outcome({"text": "words", "url": url}, "url", **settings), "reason", None)


@pytest.fixture
def lists(tmp_path):
    files = {
        "gambling/domains": "casino.example\nbets.host.example\nxn--r8jz45g.example\n",
        "gambling/urls": "forum.example/poker\nforum.example/view?board=7\n",
        "press/domains": "paper.example\n",
    }
    for name, content in files.items():
        (tmp_path / "lists" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lists" / name).write_text(content)
    return tmp_path / "lists"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://casino.example", "blocked_domain"),
        ("HTTP://me@Deep.WWW.Casino.Example.:8080/a", "blocked_domain"),
        ("https://bets.host.example/", "blocked_domain"),
        ("https://例え.example/", "blocked_domain"),
        ("https://www.forum.example/poker/", "blocked_url"),
        ("https://forum.example/poker/thread?page=2", "blocked_url"),
        ("https://forum.example/view?board=7#top", "blocked_url"),
        ("https://host.example/", None),
        ("https://notcasino.example/casino.example", None),
        ("https://forum.example/pokerwork", None),
        ("https://forum.example/view?board=70", None),
        ("http://[::1", None),
        (None, None),
    ],
)
def test_lists_cover_domains_their_subdomains_and_paths(lists, url, expected):
    assert reason(url, block_lists=lists) == expected


def test_categories_are_chosen_and_an_allow_list_wins(lists, tmp_path):
    assert reason("https://paper.example/", block_lists=lists) == "blocked_domain"
    assert reason("https://paper.example/", block_lists=lists, categories="gambling") is None
    (tmp_path / "allow.txt").write_text("news.casino.example")
    assert reason("https://news.casino.example/", block_lists=lists, allow_lists=tmp_path / "allow.txt") is None


def test_a_misspelt_category_is_refused(lists):
    with pytest.raises(SakinError, match="did you mean gambling"):
        reason("https://a.example/", block_lists=lists, categories=["press", "gamblin"])


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfCasino.Example \r\n\r\n",
        b"# a comment\n0.0.0.0 casino.example # another\n",
        b"https://www.casino.example/\n",
        b"*.casino.example",
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "list.txt").write_bytes(content)
    (tmp_path / "list.gz").write_bytes(gzip.compress(content))
    for name in ("list.txt", "list.gz"):
        assert reason("https://casino.example/", block_lists=tmp_path / name) == "blocked_domain"


def test_an_edited_list_is_compiled_again(lists):
    assert reason("https://new.example/", block_lists=lists) is None
    (lists / "press/domains").write_text("new.example\n")
    assert reason("https://new.example/", block_lists=lists) == "blocked_domain"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://site.example/big-JACKPOT", "hard_word"),
        ("https://site.example/jackpots", None),
        ("https://free.example/spins%20now", "soft_words"),
        ("https://free.example/free", None),
        ("https://site.example/slot-mach.ines", "banned_substring"),
    ],
)
def test_word_rules(url, expected):
    assert reason(url, hard_words="jackpot", soft_words=["free", "spins"], banned_substrings="slotmachine") == expected


def test_fetch_caches_a_list_for_use_without_its_server(web, lists, tmp_path):
    with tarfile.open(tmp_path / "lists.tar.gz", "w:gz") as archive:
        archive.add(lists, "blacklists")
    web.files["/lists.tar.gz"] = (tmp_path / "lists.tar.gz").read_bytes()
    fetched = cli("fetch", "web", "--set", f"url.block_lists={web.url}/lists.tar.gz")
    assert "url.block_lists[0]  sha256:" in fetched.stdout
    web.files.clear()
    assert reason("https://casino.example/", block_lists=f"{web.url}/lists.tar.gz") == "blocked_domain"
    with pytest.raises(SakinError, match=r"url\.block_lists: cannot download .*404"):
        reason("https://casino.example/", block_lists=f"{web.url}/other.tar.gz")
