"""The safety stage: each check measures, and objects if it has a limit. An objection drops, or counts in the vote."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sakin.core.document import LINKED_HOSTS, Document
from sakin.core.errors import RecipeError
from sakin.core.rule import Rule, bounded
from sakin.core.stage import Stage
from sakin.core.verdict import ERROR, Drop, Keep, Verdict
from sakin.scorers.panel import Panel, verdicts_of
from sakin.stages.safety.settings import LINK_FARM, STUFFING, SafetySettings, WordList
from sakin.stages.safety.spam_signals import hosts_in, keyword_share
from sakin.stages.safety.word_lists import BUNDLED, Found, WordLists
from sakin.stores.assets import checksum, fetch_asset
from sakin.stores.text_files import read_entries
from sakin.stores.url_list import covering_entries, load_lists
from sakin.text.characters import classify, lower_case, to_text
from sakin.text.compatibility import nfkc
from sakin.text.prose import prose_of

_FIRST_WIDTH_FORM = 0xFF00
_NONE_FOUND = Found(0, set())


@dataclass(slots=True)
class _Findings:
    signals: dict[str, float] = field(default_factory=dict)
    objections: dict[str, Drop] = field(default_factory=dict)  # by check
    fields: dict[str, str] = field(default_factory=dict)


class SafetyStage(Stage[SafetySettings]):
    Settings = SafetySettings
    version = 2

    def __init__(self, settings: SafetySettings) -> None:
        super().__init__(settings)
        self._panel = Panel(settings.classifiers, "safety.classifiers")
        self._assets = dict(self._panel.assets)
        self._domains = {
            name: load_lists(each.lists, each.categories, f"safety.domains.{name}")
            for name, each in settings.domains.items()
        }
        for name, lists in self._domains.items():
            self._assets |= {f"domains.{name}[{number}]": each.checksum for number, each in enumerate(lists)}
        self._words = WordLists({name: self._entries(name, each) for name, each in settings.words.items()})
        self._voters = frozenset(settings.vote.voters if settings.vote else ())
        self._weighs = any(each.trust is not None for each in settings.domains.values())
        self.assets, self.libraries = self._assets, self._panel.libraries
        # None of these drops by its limit alone, so none names a setting.
        self.rules = bounded(
            [
                *(
                    Rule(f"{name}_words", f"{name}_word_share", None, each.max_share)
                    for name, each in settings.words.items()
                ),
                Rule(STUFFING, "keyword_share", None, settings.max_keyword_share),
                Rule(LINK_FARM, "hosts_per_word", None, settings.max_hosts_per_word),
                *(replace(rule, setting=None) for rule in self._panel.rules),
            ]
        )
        measured = self._measure(Document("Loads the kernels, ａｌｌ.")).signals
        self.signals = [*measured, *self._panel.signals, *(["safety_votes"] if self._voters else [])]

    def _entries(self, name: str, settings: WordList) -> list[str]:
        place = f"safety.words.{name}"
        paths = sorted(BUNDLED.glob(f"{name}.*.txt")) if settings.bundled else []
        paths += [fetch_asset(address, f"{place}.lists") for address in settings.lists]
        if not (entries := [entry for path in paths for entry in read_entries(path, f"{place}.lists")]):
            raise RecipeError(f"{place} has no words; give lists, or name it adult, spam or abuse for the bundled ones")
        self._assets |= {f"words.{name}[{number}]": checksum(path) for number, path in enumerate(paths)}
        return entries

    def judge(self, document: Document) -> Verdict:
        return self.process([document])[0]

    def process(self, documents: Sequence[Document]) -> list[Verdict]:
        findings = [self._measure(document) for document in documents]
        for scorer in self._panel.scorers:
            left = [at for at, found in enumerate(findings) if self._voters.issuperset(found.objections)]
            for at, verdict in zip(
                left, verdicts_of(scorer, [documents[at] for at in left], self.masker_for), strict=True
            ):
                findings[at].signals |= verdict.signals or {}
                if isinstance(verdict, Keep):
                    findings[at].fields |= verdict.metadata or {}
                else:
                    findings[at].objections[ERROR if verdict.reason == ERROR else scorer.name] = verdict
        return list(map(self._decide, findings))

    def _decide(self, found: _Findings) -> Verdict:
        votes = sorted(self._voters.intersection(found.objections))
        drop = next((drop for check, drop in found.objections.items() if check not in self._voters), None)
        if vote := self.settings.vote:
            found.signals["safety_votes"] = len(votes)
            if not drop and len(votes) >= vote.needed:
                drop = Drop("outvoted", len(votes), vote.needed - 1, ", ".join(votes))
        if drop:
            drop.signals = found.signals
        return drop or Keep(signals=found.signals, metadata=found.fields)

    def _measure(self, document: Document) -> _Findings:
        found, settings = _Findings(), self.settings
        if self._domains:
            self._check_domain(document.url, found)
        chars, kinds, other_words = prose = prose_of(document.text)
        if len(chars) and chars.max() >= _FIRST_WIDTH_FORM:
            chars, kinds = classify(nfkc(prose.text, spare_notation=True))
        lower = to_text(small := lower_case(chars))
        listed = self._words.find(lower) if settings.words else {}
        for name, limits in settings.words.items():
            characters, words = listed.get(name, _NONE_FOUND)
            share = found.signals[f"{name}_word_share"] = characters / max(len(lower), 1)
            found.signals[f"{name}_words"] = len(words)
            if limits.max_share is not None and share > limits.max_share and len(words) >= limits.min_different:
                found.objections[f"{name}_words"] = Drop(
                    f"{name}_words", share, limits.max_share, ", ".join(sorted(words))
                )
        share, count = keyword_share(small, kinds)
        hosts = max(hosts_in(lower), document.signals.get(LINKED_HOSTS, 0))
        found.signals |= {"keyword_share": share, "hosts_per_word": (density := hosts / max(count + other_words, 1))}
        if (limit := settings.max_hosts_per_word) is not None and density > limit and hosts >= settings.min_hosts:
            found.objections[LINK_FARM] = Drop(LINK_FARM, density, limit)
        if (limit := settings.max_keyword_share) is not None and share > limit and count >= settings.min_words:
            found.objections[STUFFING] = Drop(STUFFING, share, limit)
        return found

    def _check_domain(self, url: str | None, found: _Findings) -> None:
        entries, trust = covering_entries(url) if url else [], 1.0
        for name, lists in self._domains.items():
            is_listed = any(each.first_listed(entries) for each in lists)
            found.signals[f"{name}_domain"] = is_listed
            if is_listed and (weight := self.settings.domains[name].trust) is not None:
                trust *= weight
            elif is_listed:
                found.objections[f"{name}_domain"] = Drop(f"{name}_domain")
        if self._weighs:
            found.signals["trust"] = trust
