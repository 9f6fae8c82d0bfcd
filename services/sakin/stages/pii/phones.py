"""Phone numbers: by their country code, by a national format, or by the word before them."""

import re
from collections.abc import Iterator
from functools import cache

import phonenumbers

from sakin.stages.pii.account_numbers import NUMBER_END, NUMBER_START, OTHER_NUMBER
from sakin.stages.pii.labels import label
from sakin.stages.pii.tables import Headed, Heading
from sakin.stages.pii.window import Span, Window

_GROUPS = r"\d{1,15}+(?:(?:\)[ .-]?|[ .-]?\(| ?[/-] ?|[ .])\d{1,12}+){0,7}"
_ANY_FORMAT = re.compile(rf"{NUMBER_START}\(?\+?\(?{_GROUPS}", re.ASCII)
_NORTH_AMERICAN = re.compile(
    rf"{NUMBER_START}(?:(?:00)?1[ .-]?)?(?:\([2-9]\d\d\)[ .-]?\d{{3}}[ .-]?|[2-9]\d\d([ .-])\d{{3}}(?:\1|-))\d{{4}}"
    rf"(?:(?=x\d)|{NUMBER_END})",
    re.ASCII,
)
_TRUNK_PREFIXED = re.compile(
    rf"{NUMBER_START}(?:\(?0[1-9]\d{{0,3}}(?:\)[ -]?|[ (/-])(?:\d{{1,4}}[ )-]\d{{3,4}}|\d{{6,8}})"
    rf"|0[1-9](?:[ .]\d\d){{4}}|0[789]0([.・]?)\d{{4}}\1\d{{4}}|0\d{{9}}(?=ま)){NUMBER_END}",
    re.ASCII,
)
_TRUNK_REGIONS = ("JP", "GB", "FR", "DE", "AU")
_GROUP_END = re.compile(r"(?<=\d)(?!\d)")
_EXTENSION = re.compile(r" ?(?:x|ext\.? ?)\d{1,6}(?!\d)")
_PHONE_WORDS = label(
    "(?:tele|cell)?phone|tel|telefon|téléphone|teléfono|fax|mobile|mob|cell|call|dial|hotline|whatsapp|sms|"
    "(?:contact|reach|text) (?:me|us|him|her|them)|(?:my|contact)[ _]?number|phones(?=:)|"
    "(?:office|desk|home|work|landline)(?=:)|answer(?:s|ing)? (?:at|on)",
    "電話|携帯|連絡先|ファックス|ファクス|电话|手机|☎|📞",
    gap=20,
)
_PHONE_HEADING = Heading(
    "(?:tele|cell)?phones?|tel|telefon|téléphone|teléfono|fax|whatsapp|(?:mobile|cell|contact)[ _]?(?:numbers?|no|#)",
    "電話|携帯番号|連絡先|ファックス|电话|手机号",
    vague_names="mobile|cell|携帯",
)
_BARE = re.compile(rf"{NUMBER_START}\d{{10,11}}{NUMBER_END}", re.ASCII)
_AND = r"(?:[,;/&、・\n]|or|and|または)?"
# As in a signature: "555 0100 office", "555 0100 (mobile)".
_LABEL_AFTER = re.compile(
    r"[ -]{1,3}\(?(?:office|mobile|cell|fax|home|work|direct|phone|tel)\b(?! ?[\w:.])", re.IGNORECASE
)
_NOT_A_PHONE = re.compile(
    r"(?:19|20)\d\d ?[./ -] ?(?:(?:19|20)\d\d|\d\d?[./-]\d\d?)(?!\d)"  # years, or a date
    r"|\d\d?[./-]\d\d?[./-](?:19|20)\d\d(?!\d)"
    r"|[1-9]\d{0,2}(?:[ .]?\d{3})*[ .]?000\Z|\d+\.\d+\Z|\d+00 ?[/-] ?\d+00\Z"  # a quantity, or a range
)
_DIGIT_COUNTS = range(7, 16)
_FULL_LENGTH = 10
_MOST_LISTED, _LONGEST_JOINT = 5, 8
_COUNTERS = ("件", "円", "人", "台", "回線", "%")


def _count_digits(number: str) -> int:
    return sum(map(str.isdigit, number))


def _parse(number: str, region: str | None) -> phonenumbers.PhoneNumber:
    try:
        return phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return phonenumbers.PhoneNumber()


def _is_valid(number: str, *regions: str | None) -> bool:
    return any(phonenumbers.is_valid_number(_parse(number, region)) for region in regions)


def _is_national(digits: str) -> bool:
    return len(digits) >= _FULL_LENGTH and _is_valid(digits, *(_TRUNK_REGIONS if digits[0] == "0" else ["US"]))


@cache
def _listed_before(digits: int) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d)(?:\d[ ().-]{{0,2}}+){{{digits}}}{_AND} ?\Z")


def _shares_a_label(window: Window, start: int, number: str) -> bool:
    """As the second of "Tel: 5550100, 5550199" does, if it is as long as the first."""
    as_long = _listed_before(_count_digits(number))
    for listed in range(_MOST_LISTED):
        if not (before := as_long.search(window.text, max(start - len(number) - _LONGEST_JOINT, 0), start)):
            return listed > 0 and window.follows(_PHONE_WORDS, start)
        start = before.start()
    return False


def _readings(run: str) -> list[str]:
    """The run up to each of its groups, longest first: another number may follow a phone number."""
    cut = [run[: end.start()] for end in _GROUP_END.finditer(run)]
    return [number for number in reversed(cut) if _count_digits(number) in _DIGIT_COUNTS]


def _international(run: str) -> str | None:
    readings = _readings(run)
    valid = (number for number in readings if _is_valid(number, None))
    possible = (
        number
        for number in readings
        if _count_digits(number) >= _FULL_LENGTH
        and not _NOT_A_PHONE.match(number.lstrip("(+"))
        and phonenumbers.is_possible_number(_parse(number, None))
    )
    return next(valid, None) or next(possible, None)


def _by_context(window: Window, match: re.Match[str], in_known_format: list[str]) -> str | None:
    start, run = match.start(), match[0]
    is_doubtful = _NOT_A_PHONE.match(run)
    if (is_doubtful and not run.isdigit()) or not (readings := in_known_format or _readings(run)):
        return None
    if window.headed(_PHONE_HEADING, start) == Headed.COLUMN:
        return readings[0]
    if is_doubtful and not _is_national(run):  # a switchboard's number is as round as a quantity
        return None
    if window.follows(_PHONE_WORDS, start) or _LABEL_AFTER.match(window.text, match.end()):
        return readings[0]
    return next((number for number in readings if _shares_a_label(window, start, number)), None)


def _phone_spans(window: Window) -> Iterator[tuple[int, int]]:
    national = [
        match.span()
        for match in window.matches(_NORTH_AMERICAN)
        if match[1] != " " or "-" in match[0] or match[0].startswith("1 8")
    ] + [
        match.span()
        for match in window.matches(_TRUNK_PREFIXED)
        if _count_digits(match[0]) >= _FULL_LENGTH and _is_valid(match[0].replace("・", "-"), *_TRUNK_REGIONS)
    ]
    yield from (span for span in national if not window.follows(OTHER_NUMBER, span[0]))
    for bare in window.matches(_BARE):
        headed = window.headed(_PHONE_HEADING, bare.start())
        if headed and _is_national(bare[0]) and not window.follows(OTHER_NUMBER, bare.start()):
            yield bare.span()
    at = 0
    while match := next(window.matches(_ANY_FORMAT, at), None):
        at, start = match.end(), match.start()
        whole = [window.text[start:end] for begin, end in national if begin == start]
        number = ("+" in match[0] and _international(match[0])) or _by_context(window, match, whole)
        if number and not window.text.startswith(_COUNTERS, start + len(number)):
            yield start, (at := start + len(number))


def phones(window: Window) -> Iterator[Span]:
    for start, end in _phone_spans(window):
        number = window.text[start:end]
        extension = _EXTENSION.match(window.text, end)
        in_brackets = number[0] == "(" and ")" not in number
        yield window.span("phone", start + in_brackets, extension.end() if extension else end)
