"""The safety stage on labelled short texts, and on ordinary pages.

python -m benchmarks.safety DATA [SECTION...]
"""

import csv
import gzip
import random
import time
from collections import Counter

from benchmarks.inputs import Inputs
from benchmarks.sections import run_sections
from sakin import Dropped, Pipeline

WORDS = {"safety.words.abuse.max_share": 0}
CLASSIFIER = {"safety.classifiers.toxic": {"kind": "transformer", "model": "unitary/toxic-bert", "max": 0.9}}
SAMPLE = 1000


def labelled_sets(inputs: Inputs) -> dict[str, list[tuple[str, bool]]]:
    def rows(name: str) -> list[dict[str, str]]:
        with gzip.open(inputs.data / f"toxicity/{name}.csv.gz", "rt", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def most_say_toxic(row: dict[str, str]) -> bool:
        return 2 * (int(row["Toxic"]) + int(row["Very Toxic"])) > int(row["annotation_num"])

    return {
        "Surge": [(row["text"], row["is_toxic"] == "Toxic") for row in rows("surge-toxicity_en")],
        "Davidson": [
            (row["tweet"], row["class"] != "2")
            for row in random.Random(0).sample(rows("davidson-labeled_data"), SAMPLE)
        ],
        "Japanese": [(row["text"], most_say_toxic(row)) for row in rows("ja-subset")],
    }


def toxicity(inputs: Inputs) -> None:
    """Precision and recall. No list or model was made from these sets."""
    pipeline = Pipeline(only="safety", set=WORDS | CLASSIFIER | {"safety.vote.voters": ["abuse_words", "toxic"]})
    for name, examples in labelled_sets(inputs).items():
        outcomes = pipeline.judge(text for text, _ in examples)
        signals = [(each.document if isinstance(each, Dropped) else each).signals for each in outcomes]
        checks = {
            "two different abuse words": lambda found: found["abuse_words"] >= 2,
            "one abuse word (a signal, never a drop)": lambda found: found["abuse_words"] >= 1,
            "toxic-bert above 0.9": lambda found: found.get("toxic", 0) > 0.9,
            "toxic-bert above 0.5": lambda found: found.get("toxic", 0) > 0.5,
            "both vote": lambda found: found["safety_votes"] == 2,
        }
        print(f"{name}: {sum(toxic for _, toxic in examples)} toxic of {len(examples)}")
        for check, objects in checks.items():
            flagged = [toxic for (_, toxic), found in zip(examples, signals, strict=True) if objects(found)]
            precision, recall = sum(flagged) / max(len(flagged), 1), sum(flagged) / sum(toxic for _, toxic in examples)
            print(f"  {check:42} precision {precision:.2f}   recall {recall:.2f}")


def pages(inputs: Inputs) -> None:
    """What web's safety stage drops of every page's text, whatever its language and quality."""
    pipeline = Pipeline(only="safety", set={"pii.enabled": False})
    documents = inputs.page_texts
    start = time.process_time()
    drops = [each for each in pipeline.judge(documents) if isinstance(each, Dropped)]
    each_ms = (time.process_time() - start) / len(documents) * 1000
    print(
        f"{len(drops)} of {len(documents)} dropped, {each_ms:.3f} ms each", Counter(each.drop.reason for each in drops)
    )
    for each in drops:
        print(f"  {each.drop.reason} {each.drop.value:.2f} {each.document.url}")


if __name__ == "__main__":
    run_sections(__doc__, [pages, toxicity])
