import base64
import json
import random
import string
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sakin
from sakin.stages.pii.stage import PiiSettings, PiiStage
from tests.samples import dropped, html_page, kept, outcome, prose, response, write_jsonl


@cache
def masker():
    return PiiStage(PiiSettings())


def random_key(length, alphabet=string.ascii_letters + string.digits):
    """Made here, so that no scanner takes this file for a leak."""
    return "".join(random.Random(length).choices(alphabet, k=length))


JWT = ".".join(
    base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b'{"alg":"HS256"}', b'{"a":1}', b"s" * 32)
)
PEM = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "value", "marker"),
    [
        ("連絡は{}まで", "taro@example.jp", "EMAIL"),
        ("連絡は{}まで", "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ", "EMAIL"),
        ("Write to <{}>.", "josé.o'neil+news@mail.example.co.uk", "EMAIL"),
        ("{}Next line", "a@example.com", "EMAIL"),
        ("{}.Then more", "a@example.com", "EMAIL"),
        ("Mail {} today", "taro [at] example [dot] jp", "EMAIL"),
        ("/join?mail={}&a=1", "taro%40example.jp", "EMAIL"),
        ("電話は{}です", "０９０−１２３４−５６７８", "PHONE"),
        ("本社 {} 受付", "03(1234)5678", "PHONE"),
        ("携帯は{}です", "09012345678", "PHONE"),
        ("Try {} 24 hours a day", "+44 20 7946 0958", "PHONE"),
        ("Try {}.", "(415) 555-2671 x12", "PHONE"),
        ("Office ({})", "1-800-555-0199", "PHONE"),
        ("To order: {}", "415-555-2671", "PHONE"),
        ("{}までお電話", "0312345678", "PHONE"),
        ("番号 {}", "090・1234・5678", "PHONE"),
        ("宛先は{}です", "taro.@docomo.ne.jp", "EMAIL"),
        ("Write to {}", "jean.dupont&#64;exam\u00adple.fr", "EMAIL"),
        ("Tax ID: {}", "536-90-4399", "SSN"),
        ("Phone: {}", "23 04 70 00", "PHONE"),
        ("Seen from {}:8080.", "93.184.216.34", "IP"),
        ("Use {}.", "8.8.8.8", "IP"),
        ("The server at {} is down", "1.2.3.4", "IP"),
        ("From [{}]:443", "2606:4700:4700::1111", "IP"),
        ("Paid with {} 12/27", "4111 1111 1111 1111", "CARD"),
        ("Paid with {}.", "378282246310005", "CARD"),
        ("Send it to {} BIC ABCD", "DE89 3704 0044 0532 0130 00", "IBAN"),
        ("To {}.", "GB82WEST12345698765432", "IBAN"),
        ("His is {}.", "536-90-4399", "SSN"),
        ("SSN: {}", "536904399", "SSN"),
        ("マイナンバーは{}です", "６２１４９８３２０２５７", "MY_NUMBER"),
        ("番号は{}です", "6214 9832 0257", "MY_NUMBER"),
        ("id = {}", "AKIA" + random_key(16, string.ascii_uppercase), "SECRET"),
        ("Use {} to push", "ghp_" + random_key(36), "SECRET"),
        ("Use {}.", "sk-proj-" + random_key(150), "SECRET"),
        ('aws_secret_access_key = "{}"', random_key(40), "SECRET"),
        ("user: a; Password: {}; team: b", "Summer2024!", "SECRET"),
        ("Cookie: {};", JWT, "SECRET"),
        ("postgres://app:{}@db/main", "hunter2", "SECRET"),
        ("Key:\n{}\nDone", f"{PEM.format('BEGIN')}\n{random_key(64)}\nAb==\n{PEM.format('END')}", "SECRET"),
        ("{}\nIt was cut off", f"{PEM.format('BEGIN')}\n{random_key(64)}", "SECRET"),
    ],
)
def test_personal_data_is_replaced_by_its_marker(template, value, marker):
    assert masker().mask(template.format(value)) == template.format(f"[{marker}]")


@pytest.mark.parametrize(
    "text",
    [
        *["version 1.2.3.4", "section 4.2.1.3", "127.0.0.1", "192.168.1.20", "std::vector", "12:30:45", "fe80::1"],
        *["Chrome/120.0.61.71", "4.2.1.3 Results", "1.3.6.1.4.1.311", "00:1A:2B:3C:4D:5E"],
        *["ts=1700000000004", "ISBN 978-4-06-519981-7", "2019-2024", "A350", "4111 1111 1111 1112"],
        *["Call for papers 2019-2024", "The phone sold 12 000 000", "on 01-02-2019 12:30", "pi is 3.4111111111111111"],
        *["sizes 256 512 1024", "携帯の契約数は12345678件", "We call 1000000 people", "Meet (at) noon.It is"],
        *["logo@2x.png", "react@18.2.0", "@someone", "git@github.com:a/b.git", "x@self.weight"],
        *["DE89 3704 0044 0532 0130 01", "000-12-3456", "注文番号は6214 9832 0257です", "621498320257"],
        *["550e8400-e29b-41d4-a716-446655440000", "commit " + random_key(40, "0123456789abcdef")],
        *["api_key = YOUR_API_KEY_GOES_HERE", "https://user:password@example.com/", PEM.format("BEGIN")],
    ],
)
def test_look_alikes_are_unchanged(text):
    assert masker().mask(text) == text


@pytest.mark.parametrize(
    ("table", "masked"),
    [
        (
            "| Who | Stock | Phone | SSN |\n|---|---|---|---|\n| A | 7 | none | none |\n| B | 81234567 | {} | {} |",
            {"4155550123": "PHONE", "536904399": "SSN"},
        ),
        ("名前\t電話番号\tマイナンバー\n甲\t{}\t{}", {"0312345678": "PHONE", "621498320257": "MY_NUMBER"}),
        (
            "Staff\nWho Phone Fax Town of their office\nA. Person of Accounts {} {} Leeds\nB {} - Hull",
            {"4155550123": "PHONE", "4155550124": "PHONE", "4155550125": "PHONE"},
        ),
        ("Name Phone1\n------\nA {}\nB none\n\nPage 2\nC Inc. {}", {"4155550123": "PHONE", "4155551000": "PHONE"}),
        ("Date Phone Total of all their orders\n20240105 {} 10000001", {"4155550123": "PHONE"}),
        ("Who | Phone (work)\n\nSales\n\nA \\| B | {}\n\nC | {}", {"23047000": "PHONE", "23047001": "PHONE"}),
        ("who,ssn\nA,{}", {"536904399": "SSN"}),
        ("HomePhone2: {}; SocialSecurityNumber: {}", {"4155551000": "PHONE", "536904399": "SSN"}),
        ("Tel: {} / {}, 81234567 served", {"4155550123": "PHONE", "4155550124": "PHONE"}),
        ("電話：{}、{} or {}", {"0312345678": "PHONE", "0312345679": "PHONE", "0312345670": "PHONE"}),
        ("Who | Phone\nA | none\n\nThe town of the office 81234567", {}),
        ("Year\tMobile\tPhone subscribers\n2020\t195054893\t17165432", {}),
        ("Best mobile games of the decade\nPans, with 1234567 downloads", {}),
        ("Social security spending by year, in dollars and cents\n2020 536904399", {}),
        ("Home | About\nName | x\ty\nBob\t5551234567", {}),
    ],
)
def test_a_heading_tells_what_the_digits_below_it_are(table, masked):
    assert masker().mask(table.format(*masked)) == table.format(*(f"[{marker}]" for marker in masked.values()))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("窓口（TEL03-4827-3165FAX03-4827-3166）まで", "窓口（TEL[PHONE]FAX[PHONE]）まで"),
        ("Phone312-555-0147Email us", "Phone[PHONE]Email us"),
        ("He paid with 4111.1111.1111.1111.", "He paid with [CARD]."),
        ("Pay DE89.3704.0044.0532.0130.00. Thanks.", "Pay [IBAN]. Thanks."),
        ("Part AB312-555-0147 needs the driver 31.0.101.45.", None),
        ("Start the server.\n\n#### 17.7.5.2. Compiling", None),
    ],
)
def test_numbers_with_dots_or_against_their_label(text, masked):
    assert masker().mask(text) == (masked or text)


def test_a_password_below_its_name_is_masked():
    assert masker().mask("Password\n\nhunter2hunter9\n\nUser\n\nann") == "Password\n\n[SECRET]\n\nUser\n\nann"
    assert masker().mask(text := "Password\n\nRequired\n\nPassword\n\nUse 12 letters.") == text


def test_kinds_can_be_chosen_and_are_counted():
    text = "a@example.com and b@example.com, or +44 20 7946 0958"
    assert outcome(text, "pii", kinds="phone") == "a@example.com and b@example.com, or [PHONE]"
    (document,) = sakin.Pipeline(only="pii").clean([text])
    assert (document.signals["pii_email"], document.signals["pii_phone"], document.signals["pii_ip"]) == (2, 1, 0)


@given(
    st.lists(
        st.sampled_from([*"@.:+-() %40129aAf/=＠１\n", "tel ", "DE89", "eyJ", "|", "\t", ",", "5551234", "example.com"])
    ).map("".join)
)
def test_an_address_is_masked_whatever_stands_around_it(noise):
    assert "zq7@" not in masker().mask(f"{noise} zq7@example.org {noise}")


@pytest.mark.parametrize("shard_format", ["parquet", "jsonl"])
def test_an_address_is_absent_from_every_published_file(tmp_path, out, shard_format):
    address = "secret.person@example.com"
    encoded = address.replace("@", "%2540")
    rows = [
        {"text": f"This is too short a note, so write to {address} instead."},
        {"text": "word " * 1998 + address, "url": f"https://site.example/?to={encoded}"},
        {"id": address, "text": f"{prose(1)} {address}", "by": {address: [address], "phone": 2025550143.0}},
        {"text": prose(3), "homePhone": {"day": "2025550143"}, "password": "secret.p"},
        {"id": "copy", "text": f"{prose(1)} {address}", "link": f"https://site.example/?next=%2Fa%3Fto%3D{encoded}"},
        {address: "no text here"},
    ]
    write_jsonl(tmp_path / f"in/{address}.jsonl", rows)
    pages = [response(html_page(prose(2)), f"https://site.example/?to={encoded}", status) for status in (200, 404)]
    (tmp_path / "in/b.warc").write_bytes(b"".join(pages))
    (tmp_path / f"in/{address}.warc").write_bytes(b"broken")
    result = sakin.run(tmp_path / "in", out, format=shard_format)
    published = "".join(path.read_bytes().decode("latin-1") for path in out.rglob("*") if path.is_file())
    if shard_format == "parquet":
        published += json.dumps(kept(result) + dropped(result))
    assert "so write to [EMAIL] instead" in published
    assert "secret.p" not in published + str(result.problems)
    assert "2025550143" not in published
