import random

import numpy as np
import pytest

from sakin.core.errors import InputError
from sakin.train.intervals import estimate
from sakin.train.questions import read_questions, word_order_questions
from tests.samples import cli, prose, write_jsonl


def test_clean_text_beats_junk_and_held_out_documents_are_not_trained_on(tmp_path):
    rng, held_out = random.Random(0), [prose(seed) for seed in range(1000, 1003)]
    clean = [prose(seed) for seed in range(40)]
    junk = [text if at % 8 == 0 else "".join(rng.sample(text, len(text))) for at, text in enumerate(clean)]
    for name, texts in {"clean": clean + held_out[:2], "junk": junk, "held": held_out}.items():
        write_jsonl(tmp_path / f"{name}.jsonl", texts)
    done = cli("ablate", "clean.jsonl", "junk.jsonl", "--held-out", "held.jsonl", "--tokens", 50_000, cwd=tmp_path)
    lines = [line.split() for line in done.stdout.splitlines() if line.strip()]
    assert {line[0]: line[-1] for line in reversed(lines)}.items() >= {"clean.jsonl": "2", "loss": "worse"}.items()


def test_intervals_call_noise_noise_at_least_95_times_in_100_and_find_a_real_difference():
    rng = np.random.default_rng(0)
    noises = [rng.normal(size=(3, 1)) * 0.05 + rng.normal(size=100) + rng.normal(size=(3, 100)) for _ in range(1000)]
    assert np.mean([estimate(noise).is_within_noise for noise in noises]) >= 0.95
    assert np.mean([estimate(noise + 1).is_within_noise for noise in noises]) < 0.05


def test_the_answer_to_a_made_question_is_the_real_order():
    text = prose(0, 60)
    questions = word_order_questions([text], 60)
    assert {each.answer for each in questions} == {0, 1, 2, 3}
    for each in questions:
        assert [each.question + choice in text for choice in each.choices] == [at == each.answer for at in range(4)]


@pytest.mark.parametrize("bad", [{"question": "Why?"}, {"question": "Why?", "choices": ["a", "b"], "answer": 2}])
def test_a_bad_question_is_named_by_its_line(tmp_path, bad):
    with pytest.raises(InputError, match=r"q\.jsonl:2"):
        read_questions(write_jsonl(tmp_path / "q.jsonl", [{"question": "A", "choices": ["b", "c"], "answer": 0}, bad]))
