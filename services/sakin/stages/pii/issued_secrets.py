"""Keys and tokens by CredSweeper's rule set. Only its patterns are used: they run on candidates, not on every line."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import yaml
from ahocorasick_rs import AhoCorasick

from sakin.core.extras import require_extra
from sakin.stages.pii.secrets import looks_random
from sakin.stages.pii.window import Span

# These name things rather than unlock them, or need CredSweeper's own later checks to be told from other data.
_PASSED_OVER = re.compile("UUID|Domain|Bucket|Authorization|JSON Web Key|Facebook Access|BASE64 Private|Twilio Cred")
_BEFORE, _AFTER = 48, 512
_LONGEST_TOKEN = 8192
_LONG_RUN, _FEWEST_DIFFERENT = re.compile("[A-Za-z0-9]{16,}"), 8


def _could_be_a_key(value: str) -> bool:
    """Not a long name, nor a placeholder such as ghp_XXXX."""
    runs = (run for run in _LONG_RUN.findall(value) if run.isupper() or not run.isalpha())
    return looks_random(value) or any(len(set(run)) >= _FEWEST_DIFFERENT for run in runs)


class Rule(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    keywords: list[str]


class RuleSet:
    def __init__(self) -> None:
        require_extra("code", "pii.secret_rules", "credsweeper")
        # Found without importing the package, which takes seconds.
        spec = find_spec("credsweeper")
        self.path = Path(str(spec and spec.origin)).parent / "rules/config.yaml"
        self.rules = [
            Rule(rule["name"], re.compile(rule["values"][0]), rule["required_substrings"])
            for rule in yaml.load(self.path.read_bytes(), yaml.CSafeLoader)
            if rule["type"] == "pattern"
            and rule.get("required_substrings")
            and (rule["confidence"] != "weak" or all("_" in word[3:] for word in rule["required_substrings"]))
            and not (rule.get("use_ml") or _PASSED_OVER.search(rule["name"]))
        ]
        self._rule_of_keyword = [number for number, rule in enumerate(self.rules) for _ in rule.keywords]
        self._keywords = AhoCorasick([word for rule in self.rules for word in rule.keywords])

    def around(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Secrets that overlap a long token."""
        if end - start > _LONGEST_TOKEN or not _could_be_a_key(text[max(start - _BEFORE // 4, 0) : end]):
            return
        begin = max(start - _BEFORE, 0)
        found = self._keywords.find_matches_as_indexes(text[begin : end + _BEFORE], overlapping=True)
        for number in sorted({self._rule_of_keyword[keyword] for keyword, _, _ in found}):
            match = self.rules[number].pattern.search(text, begin, end + _AFTER)
            while match and match.start("value") < end:
                if match.end("value") > start and _could_be_a_key(match["value"]):
                    yield Span(*match.span("value"), "secret")
                match = self.rules[number].pattern.search(text, match.end(), end + _AFTER)


@cache
def rule_set() -> RuleSet:
    return RuleSet()
