"""Phone numbers: by their country code, by a national format, or by the word before them."""

import re
from collections.abc import Iterator

import phonenumbers

from sakin.stages.pii.account_numbers import NUMBER_END, NUMBER_START, OTHER_NUMBER
from sakin.stages.pii.window import Span, Window, lead_in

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
_PHONE_WORDS = lead_in(
    "(?:tele|cell)?phone|tel|telefon|téléphone|teléfono|fax|mobile|mob|cell|call|dial|hotline|whatsapp|sms|"
    "(?:contact|reach|text) (?:me|us|him|her|them)|my number|"
    "(?:office|desk|home|work|landline)(?=:)|answer(?:s|ing)? (?:at|on)",
    "電話|携帯|連絡先|ファックス|ファクス|电话|手机|☎|📞",
    gap=20,
)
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
    at, last_digits = max(window.start - 2, 0), 0
    while match := _ANY_FORMAT.search(window.text, at, window.end + 2):
        start, run = match.start(), match[0]
        number = _international(run) if "+" in run else None
        labelled = window.is_called(_PHONE_WORDS, start) or _LABEL_AFTER.match(window.text, match.end())
        if not number and (labelled or last_digits) and not _NOT_A_PHONE.match(run):
            whole = [window.text[start:end] for begin, end in national if begin == start]
            # A second number shares the label of the first, if it is as long.
            readings = (each for each in whole or _readings(run) if labelled or _count_digits(each) == last_digits)
            number = next(readings, None)
        if number and not window.text.startswith(_COUNTERS, start + len(number)):
            yield start, start + len(number)
            at, last_digits = start + len(number), _count_digits(number)
        else:
            at, last_digits = match.end(), 0


def phones(window: Window) -> Iterator[Span]:
    for start, end in _phone_spans(window):
        number = window.text[start:end]
        extension = _EXTENSION.match(window.text, end)
        in_brackets = number[0] == "(" and ")" not in number
        yield window.span("phone", start + in_brackets, extension.end() if extension else end)
