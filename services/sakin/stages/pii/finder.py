"""Finds every span of personal data in a text: a cheap scan, then validation of the candidates."""

from collections.abc import Callable, Iterator
from functools import cache

from sakin.stages.pii import account_numbers, addresses, candidates, emails, ip_addresses, phones, secrets
from sakin.stages.pii.issued_secrets import RuleSet
from sakin.stages.pii.tables import Tables
from sakin.stages.pii.window import Span, Window
from sakin.text.characters import to_chars

Validator = Callable[[Window], Iterator[Span]]

# Each with the kinds that it finds. Where two kinds claim the same span, the earlier one names it.
_VALIDATORS: dict[int, dict[Validator, set[str]]] = {
    candidates.AT_SIGN: {emails.around_at_sign: {"email", "secret"}},
    candidates.NUMBER: {
        ip_addresses.ipv4_addresses: {"ip"},
        account_numbers.my_numbers: {"my_number"},
        account_numbers.cards: {"card"},
        account_numbers.social_security_numbers: {"ssn"},
        phones.phones: {"phone"},
    },
    candidates.HEX_GROUPS: {ip_addresses.ipv6_addresses: {"ip"}},
    candidates.LONG_TOKEN: {secrets.tokens: {"secret"}},
    candidates.COUNTRY_AND_CHECK: {account_numbers.ibans: {"iban"}},
}
_SEARCHES = {
    candidates.PRIVATE_KEY: secrets.private_keys,
    candidates.PASSWORD: secrets.passwords,
    candidates.BRACKETED_AT: emails.spelled_out_emails,
    candidates.SPOKEN_DOT: emails.spoken_emails,
}


@cache
def _validators(kinds: frozenset[str]) -> dict[int, list[Validator]]:
    return {shape: [each for each in found if found[each] & kinds] for shape, found in _VALIDATORS.items()}


def find_spans(text: str, kinds: frozenset[str], secret_rules: RuleSet | None = None) -> list[Span]:
    chars, validators = to_chars(text), _validators(kinds)
    hints = candidates.find_hints(chars)
    found = [span for hint, search in _SEARCHES.items() if hints & hint for span in search(text)] if hints else []
    if "address" in kinds and not text.isascii():
        found += addresses.postal_addresses(text)
    tables = Tables(text) if "\n" in text else None
    for shape, start, end in candidates.find_candidates(chars):
        if validators[shape]:
            window = Window(text, start, end, tables)
            for validate in validators[shape]:
                found += validate(window)
            if secret_rules and shape == candidates.LONG_TOKEN:
                found += secret_rules.around(text, start, end)
    return joined([span for span in found if span.kind in kinds], []) if found else found


def joined(spans: list[Span], others: list[Span]) -> list[Span]:
    """In order, with overlapping spans made one, so that no piece of either is left. `spans` name the kind."""
    ranked = [(span, rank) for rank, group in enumerate((spans, others)) for span in group]
    merged: list[tuple[Span, int]] = []
    for span, rank in sorted(ranked, key=lambda pair: (pair[0].start, -pair[0].end)):
        if merged and span.start < merged[-1][0].end:
            last, last_rank = merged[-1]
            kind = span.kind if rank < last_rank else last.kind
            merged[-1] = Span(last.start, max(span.end, last.end), kind), min(rank, last_rank)
        else:
            merged.append((span, rank))
    return [span for span, _ in merged]
