"""Finds every span of personal data in a text: a cheap scan, then validation of the candidates."""

from collections.abc import Callable, Collection, Iterator

from sakin.stages.pii import account_numbers, addresses, candidates, emails, ip_addresses, phones, secrets
from sakin.stages.pii.window import Span, Window
from sakin.text.characters import to_chars

# Where two kinds claim the same span, the earlier one names it.
_VALIDATORS: dict[int, tuple[Callable[[Window], Iterator[Span]], ...]] = {
    candidates.AT_SIGN: (emails.around_at_sign,),
    candidates.NUMBER: (
        ip_addresses.ipv4_addresses,
        account_numbers.my_numbers,
        account_numbers.cards,
        account_numbers.social_security_numbers,
        phones.phones,
    ),
    candidates.HEX_GROUPS: (ip_addresses.ipv6_addresses,),
    candidates.LONG_TOKEN: (secrets.tokens,),
    candidates.COUNTRY_AND_CHECK: (account_numbers.ibans,),
}


def find_spans(text: str, kinds: Collection[str]) -> list[Span]:
    """In order, with overlapping spans joined so that no piece of either is left."""
    found = [*secrets.private_keys(text), *emails.spelled_out_emails(text)]
    if "address" in kinds and not text.isascii():
        found += addresses.postal_addresses(text)
    for shape, start, end in candidates.find_candidates(to_chars(text)):
        window = Window(text, start, end)
        for validate in _VALIDATORS[shape]:
            found += validate(window)
    if not found:
        return found
    spans: list[Span] = []
    for span in sorted((span for span in found if span.kind in kinds), key=lambda span: (span.start, -span.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        else:
            spans.append(span)
    return spans
