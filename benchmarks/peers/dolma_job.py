"""Dolma's side of the benchmarks. Runs in Dolma's own environment, without a network.

dolma_job.py pipeline WARC_FOLDER WORK LID_MODEL   extract, tag, deduplicate and mix
"""

import json
import os
import sys
import tempfile
from pathlib import Path

# Dolma downloads this tokenizer on import unless the folder exists; the taggers below never use it.
NLTK_DATA = Path(tempfile.gettempdir()) / "sakin-benchmark-nltk"
(NLTK_DATA / "tokenizers" / "punkt" / "PY3").mkdir(parents=True, exist_ok=True)
os.environ["NLTK_DATA"] = str(NLTK_DATA)

from dolma.cli.__main__ import main as dolma  # noqa: E402
from dolma.core.registry import TaggerRegistry  # noqa: E402
from dolma.taggers.language import FastTextEnglishOnlyLanguageDocumentTagger  # noqa: E402

PII = "pii_regex_with_counts_fast_v2"


@TaggerRegistry.add("english")
class LocalEnglishTagger(FastTextEnglishOnlyLanguageDocumentTagger):
    MODEL_PATH = sys.argv[-1]


def score(tagger: str, name: str) -> str:
    return f'(.attributes["tags__{tagger}__{name}"] // [[0, 0, 0]])[0][2]'


def pipeline(warcs: str, work: str) -> None:
    documents = [f"{work}/documents/*.gz"]
    exclude = [
        score("english", "en") + " < 0.65",
        score("gopher_v2", "word_count") + " < 50",
        score("gopher_v2", "fraction_of_words_with_alpha_character") + " < 0.8",
        score("gopher_v2", "required_word_count") + " < 2",
        score("gopher_v2", "fraction_of_duplicate_lines") + " > 0.3",
        score("gopher_v2", "fraction_of_characters_in_duplicate_5grams") + " > 0.15",
        score("c4_v2", "has_curly_brace") + " > 0",
        "(.attributes.duplicate | length) > 0",
    ]
    email = {"span": f'.attributes["tags__{PII}__EMAIL_ADDRESS"]', "min_score": 0.5, "replacement": "[EMAIL]"}
    steps = {
        "warc": {"documents": [f"{warcs}/*.gz"], "destination": [f"{work}/documents"], "source_name": "pages"},
        "tag": {
            "documents": documents,
            "experiment": "tags",
            "taggers": ["english", "gopher_v2", "c4_v2", PII],
            "debug": True,  # stays in this process, where the tagger above is registered
        },
        "dedupe": {
            "documents": documents,
            "dedupe": {"name": "copies", "documents": {"attribute_name": "duplicate", "key": "$.text"}},
            "bloom_filter": {
                "file": f"{work}/bloom",
                "read_only": False,
                "estimated_doc_count": 1_000_000,
                "desired_false_positive_rate": 0.0001,
            },
        },
        "mix": {
            "streams": [
                {
                    "name": "kept",
                    "documents": documents,
                    "attributes": ["tags", "copies"],
                    "output": {"path": f"{work}/kept", "max_size_in_bytes": 2**31},
                    "filter": {"exclude": exclude, "syntax": "jq"},
                    "span_replacement": [email | {"syntax": "jq"}],
                }
            ]
        },
    }
    Path(work).mkdir(parents=True, exist_ok=True)
    for command, settings in steps.items():
        config = Path(work, f"{command}.json")
        config.write_text(json.dumps(settings | {"processes": 1}))
        dolma(["-c", str(config), command])


if __name__ == "__main__":
    pipeline(*sys.argv[2:4])
