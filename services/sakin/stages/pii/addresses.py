"""Japanese postal codes, and addresses that go down to a block or house number."""

import re
from collections.abc import Iterator

from sakin.stages.pii.window import Span

_NAME = "々\u3400-\u9fffァ-ヺーヶ"
_MUNICIPALITIES = "市区郡"
_DASH = "[-‐−－ー―の]"
_NUMBER = r"(?:\d{1,4}+|[一二三四五六七八九十]{1,3}+)"
_HOUSE = (
    rf"{_NUMBER} ?丁目 ?{_NUMBER}(?: ?番地?)?(?:(?:{_DASH}|(?<=[番地]) )?{_NUMBER}(?: ?号)?){{0,2}}"
    rf"|{_NUMBER} ?番(?:地(?:{_DASH}?\d{{1,4}})?| ?\d{{1,4}} ?号)"
    rf"|(?!(?:19|20)\d\d\D(?:19|20)\d\d)\d{{1,4}}(?:[-‐−－ー―]\d{{1,4}}){{1,3}}(?![\d年月日人円件歳時%％])"
)
# From the municipality's last character on, which is far rarer than the start of a name.
_FROM_MUNICIPALITY = re.compile(
    rf"[{_MUNICIPALITIES}](?:[{_NAME}]|(?<=[{_NAME}])[ぁ-ゖ]?[がのつ](?=[{_NAME}])){{1,16}}? ?(?:{_HOUSE})"
)
_POSTAL_CODE = r"〒\s?\d{3}[-‐−－ー]?\d{4}(?!\d)"
_BEFORE = re.compile(
    rf"(?:{_POSTAL_CODE}\s?)?(?:(?:東京都|北海道|京都府|大阪府|[{_NAME}]{{2,3}}県)[ぁ-ゖ]{{0,5}}[{_NAME}]{{0,6}}|[{_NAME}]{{1,5}})\Z"
)
_LONGEST_BEFORE = 26


def postal_addresses(text: str) -> Iterator[Span]:
    has_municipality = any(kind in text for kind in _MUNICIPALITIES)
    for found in _FROM_MUNICIPALITY.finditer(text) if has_municipality else ():
        before = _BEFORE.search(text, max(found.start() - _LONGEST_BEFORE, 0), found.start())
        yield Span(before.start() if before else found.start(), found.end(), "address")
    if "〒" in text:
        yield from (Span(*code.span(), "address") for code in re.finditer(_POSTAL_CODE, text))
