import random

import numpy as np
import pytest
from datasketch import MinHashLSH
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Dropped, Pipeline
from sakin.stages.dedup.minhash import permutations, signature
from sakin.stages.dedup.stage import DedupSettings, DedupStage
from tests.samples import prose


def duplicates(texts, **settings):
    pipeline = Pipeline(only="dedup", set={f"dedup.{key}": value for key, value in settings.items()})
    drops = [outcome for outcome in pipeline.judge(texts) if isinstance(outcome, Dropped)]
    return [(drop.document.position, drop.drop.reason, drop.duplicate_of) for drop in drops]


def test_later_copies_lose_to_the_first():
    texts = [prose(1), prose(2), prose(1).upper() + " More.", prose(2)]
    assert duplicates(texts) == [(2, "near_duplicate", 0), (3, "exact_duplicate", 1)]
    assert duplicates(texts, near=False) == [(3, "exact_duplicate", 1)]


@pytest.mark.parametrize(
    "texts",
    [
        ["今日は川へ砂金を探しに行きました。", "明日の会議は午後三時から始まります。"],
        ["red green blue", "cats chase mice"],
        ["駅までバスで行く", "駅までパスで行く", "駅までハスで行く"],
        ["!!!", "???", "あ" * 20_000],
        [prose(seed, 60) for seed in range(200)],
    ],
)
def test_unrelated_texts_are_not_merged(texts):
    assert duplicates(texts) == []


def test_a_japanese_near_copy_is_found():
    text = "".join(random.Random(0).choices("あいうえおかきくけこ山川金砂水", k=600))
    assert duplicates([text, text[:300] + "違" + text[301:]]) == [(1, "near_duplicate", 0)]


@pytest.mark.parametrize("settings", [{}, {"threshold": 0.7, "num_perm": 128}, {"bands": 20, "rows": 5, "seed": 7}])
@pytest.mark.parametrize("similarity", [0.5, 0.7, 0.8, 0.9])
def test_match_rates_follow_the_lsh_curve(settings, similarity):
    stage, rng, pairs, union = DedupStage(DedupSettings(**settings)), random.Random(0), 1000, 200
    shared = round(similarity * union)
    matches = 0
    for _ in range(pairs):
        words = [f"w{rng.getrandbits(40):x}" for _ in range(union + 4)]
        own = (union - shared) // 2
        first, second = stage.bands([Document(" ".join(words[:-own])), Document(" ".join(words[own:]))])
        matches += (first == second).any()
    bands, rows = stage.settings.banding()
    expected = 1 - (1 - similarity**rows) ** bands
    assert abs(matches / pairs - expected) <= 3.5 * (expected * (1 - expected) / pairs) ** 0.5 + 1 / pairs


def test_a_threshold_gives_the_banding_of_datasketch():
    reference = MinHashLSH(0.85, 200)
    assert DedupSettings(threshold=0.85, num_perm=200).banding() == (reference.b, reference.r)


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=50))
def test_the_signature_equals_a_plain_reference(hashes):
    multipliers, offsets = permutations(9, seed=3)
    pairs = zip(multipliers.tolist(), offsets.tolist(), strict=True)
    expected = [min((value * multiplier + offset) % 2**32 for value in hashes) for multiplier, offset in pairs]
    assert signature(np.array(hashes, np.uint64), multipliers, offsets).tolist() == expected


def test_stored_bands_keep_their_values():
    (bands,) = DedupStage(DedupSettings()).bands([Document("Gold, 砂金 and 19 other heavy things sink to the bottom.")])
    assert [f"{band:016x}" for band in bands[[0, 1, 14]].tolist()] == [
        "3803bf49b191606d",
        "cf90f10dbb9e77a6",
        "e63a852609973dcf",
    ]


@pytest.mark.parametrize("count", [64, 128, 256])
@pytest.mark.parametrize("threshold", [0.5, 0.7, 0.8, 0.85, 0.9])
def test_the_banding_for_a_threshold_is_datasketchs(threshold, count):
    reference = MinHashLSH(threshold, count)
    assert DedupSettings(threshold=threshold, num_perm=count).banding() == (reference.b, reference.r)
