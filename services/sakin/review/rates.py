"""Drop rates by language, host, top-level domain and the user's word lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from sakin.core.ledger import ERASE, READ
from sakin.core.override import host_of
from sakin.core.sampling import SAMPLE_CHARACTERS
from sakin.publish.shard_files import StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.review.survey import Survey, every

_MOST_GROUPS = 15
_MUCH_HARDER = 2  # times the others' odds of a drop
_FEWEST_DROPS = 10
_SURE = 3  # standard errors


class Rate(NamedTuple):
    group: str
    documents: int
    share: float  # that is dropped
    others: float
    main_reason: str
    is_hit_harder: bool


class _Seen(NamedTuple):
    groups: Sequence[str]
    fate: str  # empty if kept
    weight: float
    times: int = 1


def _rates(seen: Iterable[_Seen]) -> list[Rate]:
    """The largest groups, and the largest of those that are hit harder."""
    fates: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    observed: Counter[str] = Counter()
    squares: dict[str, float] = defaultdict(float)
    drops_observed: Counter[str] = Counter()
    total = lost = 0.0
    for groups, fate, weight, times in seen:
        total, lost = total + weight * times, lost + weight * times * bool(fate)
        for group in groups:
            fates[group][fate] += weight * times
            squares[group] += weight * weight * times
            observed[group] += times
            drops_observed[group] += times * bool(fate)
    rates = []
    for group, _ in observed.most_common():
        reasons, size = {fate: n for fate, n in fates[group].items() if fate}, sum(fates[group].values())
        share, rest = sum(reasons.values()) / size, total - size
        others = min(max((lost - share * size) / rest, 0), 1) if rest >= 1 else share
        error = sqrt(lost / total * max(1 - lost / total, 0) * (squares[group] / size**2 + 1 / max(rest, 1)))
        is_harder = share * (1 - others) >= _MUCH_HARDER * others * (1 - share) and share - others > _SURE * error
        reason = max(reasons, key=reasons.__getitem__, default="")
        rates.append(
            Rate(group, round(size), share, others, reason, is_harder and drops_observed[group] >= _FEWEST_DROPS)
        )
    return rates[:_MOST_GROUPS] + [rate for rate in rates[_MOST_GROUPS:] if rate.is_hit_harder][:_MOST_GROUPS]


def rates_by_origin(survey: Survey) -> dict[str, list[Rate]]:
    stages, reasons = survey.names("stage"), survey.names("reason")
    fates = [stage and f"{stage}/{reason}" for stage, reason in zip(stages, reasons, strict=True)]
    hosts = [(host_of(url) or "").removeprefix("www.") for url in survey.names("url")]
    labels: dict[str, Iterable[str]] = {
        "Language": survey.names("language"),
        "Host": hosts,
        "Top-level domain": [host and f".{host.rpartition('.')[2]}" for host in hosts],
    }

    def seen(groups: Iterable[str]) -> Iterator[_Seen]:
        for (group, fate), times in Counter(zip(groups, fates, strict=True)).items():
            if group and not fate.startswith((f"{READ}/", f"{ERASE}/")):
                yield _Seen([group], fate, survey.weight, times)

    return {title: rates for title, groups in labels.items() if (rates := _rates(seen(groups)))}


def rates_by_words(snapshot: Snapshot, survey: Survey, lists: Mapping[str, Sequence[str]]) -> list[Rate]:
    """Only a sample of the drops has text, so each of those stands for its share of its reason."""
    from sakin.stages.safety.word_lists import WordLists
    from sakin.text.compatibility import nfkc

    words, scale = WordLists(lists), survey.weight / survey.stride

    def groups(text: str) -> list[str]:
        # As much of a kept text as a sample has.
        return list(words.find(nfkc(text[:SAMPLE_CHARACTERS], spare_notation=False).lower()))

    def seen() -> Iterator[_Seen]:
        for part in survey.parts:
            for text in every(StoredShard(snapshot.store, part.kept.path).read(["text"]), survey.stride)["text"]:
                yield _Seen(groups(text.as_py()), "", survey.weight)
            drops = StoredShard(snapshot.store, part.dropped.path).read(["stage", "reason", "text"])
            samples = drops.filter(drops["text"].is_valid()).to_pylist()
            sampled = Counter((row["stage"], row["reason"]) for row in samples)
            for row in samples:
                stage, reason = row["stage"], row["reason"]
                weight = part.ledger.dropped[stage][reason] / sampled[stage, reason] * scale
                yield _Seen(groups(row["text"]), f"{stage}/{reason}", weight)

    rates = _rates(seen())
    return rates + [Rate(name, 0, 0, 0, "", False) for name in lists if name not in {rate.group for rate in rates}]
