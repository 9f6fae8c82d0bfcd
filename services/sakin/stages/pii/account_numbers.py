"""Cards, IBANs, US social security numbers and Japan's My Number, each by checksum and context."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.jp import in_ as my_number
from stdnum.us import ssn

from sakin.stages.pii.labels import label, lead_in
from sakin.stages.pii.tables import Headed, Heading
from sakin.stages.pii.window import Span, Window

# Words that people set against a number without a space, as in TEL03-4827-3165FAX03-4827-3166.
_TOUCHING_LABELS = ("tel", "fax", "phone", "mobile", "mob", "cell", "call", "whatsapp", "card", "ssn", "mail", "email")
_AFTER_LABEL = "|".join(f"(?<=(?i:{word}))" for word in _TOUCHING_LABELS)
# Not a piece of a longer code, a decimal or a UUID.
NUMBER_START = rf"(?:(?<![a-zA-Z\d])|(?<=[a-zA-Z])(?:(?<=\\[nrt])|{_AFTER_LABEL}))(?<!\d[.,])(?<!\d-)"
NUMBER_END = rf"(?:(?![a-zA-Z\d]|[.,-]\d)|(?=(?i:{'|'.join(_TOUCHING_LABELS)})))"
_CODES = "isbn|issn|ean|upc|gtin|sku|doi|imei|uuid|invoice|tracking|serial|part|model|patent|ts|timestamp"
_JAPANESE_CODES = "注文番号|伝票番号|追跡番号|型番|品番"
# A telling format such as 415-555-2671 is overruled only by a clear label; bare digits by a vague one too.
OTHER_NUMBER = lead_in(f"{_CODES}|(?:order|item) ?(?:#|no|number|id)", _JAPANESE_CODES, gap=9)
_MAYBE_OTHER_NUMBER = lead_in(f"{_CODES}|id|order|item", _JAPANESE_CODES, gap=9)


def _number(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{NUMBER_START}(?:{pattern}){NUMBER_END}", re.ASCII)


_CARD = _number(r"\d{12,19}|\d{4}([ .-])\d{6}\1\d{4,5}|\d{4}([ .-])\d{4}\2\d{4}\2\d{1,4}")
_LAST_GROUP = re.compile(r"[ -]\d{3}(?!\d)")
_ISSUED = re.compile(
    r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[0689]\d{12}"  # the large networks
)
_CARD_HEADING = Heading("card|ccn", "カード")
_CARD_WORDS = label("cards?|cc|ccn|credit|debit|visa|mastercard|amex|maestro|pan", "カード|クレジット", gap=40)
_SSN = _number(r"\d{3}([ -]?)\d{2}\1\d{4}")
_SSN_WORDS = label("ssns?|social[ _]?security", "社会保障番号")
_SSN_HEADING = Heading("ssns?|social[ _]?security[ _]?(?:numbers?|no|#)", "社会保障番号")
_MY_NUMBER = _number(r"\d{4}([ -]?)\d{4}\1\d{4}")
_MY_NUMBER_NAMES = "my[ _]?number|individual number", "マイナンバー|個人番号"
_MY_NUMBER_WORDS, _MY_NUMBER_HEADING = label(*_MY_NUMBER_NAMES), Heading(*_MY_NUMBER_NAMES)
_KANA = re.compile("[ぁ-ヶ]")
_IBAN = re.compile(r"[a-zA-Z]{2}\d{2}(?:[ .-]?[a-zA-Z\d]){11,30}", re.ASCII)
_IBAN_DIGITS = {ord("A") + at: str(10 + at) for at in range(26)} | dict.fromkeys(b" .-", "")
_IBAN_GROUP_END = re.compile(r"(?<=[^ .-])(?:[ .-]|\Z)")


def cards(window: Window) -> Iterator[Span]:
    for match in window.matches(_CARD):
        start, end = match.span()
        longer = _LAST_GROUP.match(window.text, end) if match[2] else None
        named = window.follows(_CARD_WORDS, start) or window.headed(_CARD_HEADING, start) == Headed.COLUMN
        in_address = window.text[start - 1 : start] in ("/", "=", "_", "#", "-")
        other_number = _MAYBE_OTHER_NUMBER if match[0].isdigit() else OTHER_NUMBER
        for stop in [end, longer.end()] if longer else [end]:
            digits = re.sub(r"\D", "", window.text[start:stop])
            plausible = _ISSUED.fullmatch(digits) and not in_address and not window.follows(other_number, start)
            if (named or plausible) and luhn.is_valid(digits):
                yield window.span("card", start, stop)
                break


def social_security_numbers(window: Window) -> Iterator[Span]:
    for match in window.matches(_SSN):
        headed = window.headed(_SSN_HEADING, start := match.start())
        plausible = (match[1] == "-" or headed) and ssn.is_valid(match[0]) and not window.follows(OTHER_NUMBER, start)
        if plausible or headed == Headed.COLUMN or window.follows(_SSN_WORDS, start):
            yield window.span("ssn", *match.span())


def my_numbers(window: Window) -> Iterator[Span]:
    for match in window.matches(_MY_NUMBER):
        # One number in ten passes the check, so it also takes the name, or the card's grouping in Japanese text.
        grouped = match[1] and window.is_near(_KANA, match.start()) and not window.follows(OTHER_NUMBER, match.start())
        named = window.headed(_MY_NUMBER_HEADING, match.start()) or window.follows(_MY_NUMBER_WORDS, match.start())
        if (grouped or named) and my_number.is_valid(match[0]):
            yield window.span("my_number", *match.span())


def _has_iban_sum(number: str) -> bool:
    """The library takes far longer to refuse one."""
    return int((number[4:] + number[:4]).upper().translate(_IBAN_DIGITS)) % 97 == 1


def ibans(window: Window) -> Iterator[Span]:
    if match := _IBAN.match(window.text, window.start):
        for group in _IBAN_GROUP_END.finditer(match[0], 15):
            if _has_iban_sum(number := match[0][: group.start()]) and iban.is_valid(number, check_country=False):
                yield window.span("iban", match.start(), match.start() + group.start())
                return
