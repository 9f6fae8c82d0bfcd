"""Finds every span of personal data in a text: a cheap scan, then validation of the candidates."""

from collections.abc import Callable, Iterator
from functools import cache

from sakin.stages.pii import account_numbers, addresses, candidates, emails, ip_addresses, phones, secrets
from sakin.stages.pii.issued_secrets import RuleSet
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


@cache
def _validators(kinds: frozenset[str]) -> dict[int, list[Validator]]:
    return {shape: [each for each in found if found[each] & kinds] for shape, found in _VALIDATORS.items()}


def find_spans(text: str, kinds: frozenset[str], secret_rules: RuleSet | None = None) -> list[Span]:
    """In order, with overlapping spans joined so that no piece of either is left."""
    found, validators = [*secrets.private_keys(text), *emails.spelled_out_emails(text)], _validators(kinds)
    if "address" in kinds and not text.isascii():
        found += addresses.postal_addresses(text)
    for shape, start, end in candidates.find_candidates(to_chars(text)):
        if validators[shape]:
            window = Window(text, start, end)
            for validate in validators[shape]:
                found += validate(window)
            if secret_rules and shape == candidates.LONG_TOKEN:
                found += secret_rules.around(text, start, end)
    if not found:
        return found
    spans: list[Span] = []
    for span in sorted((span for span in found if span.kind in kinds), key=lambda span: (span.start, -span.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        else:
            spans.append(span)
    return spans
