"""The pii stage beside Presidio's own patterns and datatrove, on labelled sentences and on ordinary pages.

python -m benchmarks.pii DATA [SECTION...]

`names` needs the spaCy models en_core_web_sm (or SAKIN_TEST_SPACY, a folder) and ja_ginza.
"""

import gzip
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable

from benchmarks.inputs import Inputs
from benchmarks.measure import ROOT, peer
from benchmarks.sections import run_sections
from sakin.stages.pii.finder import find_spans
from sakin.stages.pii.presidio import Presidio
from sakin.stages.pii.settings import PiiSettings
from sakin.stages.pii.stage import PiiStage
from tests.samples import write_jsonl
from tests.servers import english_spacy_model

KINDS = {
    "EMAIL_ADDRESS": "email",
    "PHONE_NUMBER": "phone",
    "IP_ADDRESS": "ip",
    "CREDIT_CARD": "card",
    "IBAN_CODE": "iban",
    "US_SSN": "ssn",
}
Spans = list[tuple[int, int, str]]


def report(name: str, labels: Iterable[Spans], answers: Iterable[Spans], *, wholly: bool = True) -> None:
    """A label is found if a span covers it wholly, or else touches it. A span is right if it touches a label."""
    labelled, covered, found, right = Counter(), Counter(), Counter(), Counter()
    for truth, spans in zip(labels, answers, strict=True):
        for start, end, kind in truth:
            labelled[kind] += 1
            covered[kind] += any(a <= start and end <= b if wholly else a < end and start < b for a, b, _ in spans)
        for start, end, kind in spans:
            found[kind] += 1
            right[kind] += any(a < end and start < b for a, b, _ in truth)
    print(name)
    for kind, count in sorted(labelled.items()):
        precision = f"{right[kind] / found[kind]:.3f}" if found[kind] else "-"
        print(f"  {kind:8}{count:5} labelled   recall {covered[kind] / count:.3f}   precision {precision}")


def labels_in(rows: list[dict], kinds: dict[str, str]) -> list[Spans]:
    return [
        [(each["start"], each["end"], kinds[each["type"]]) for each in row["spans"] if each["type"] in kinds]
        for row in rows
    ]


def presidios_patterns() -> Callable[[str], Spans]:
    import tldextract
    from presidio_analyzer import predefined_recognizers as known

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # its bundled list, not a download
    names = ("Email", "Phone", "Ip", "CreditCard", "Iban", "UsSsn")
    recognizers = [getattr(known, f"{name}Recognizer")() for name in names]
    return lambda text: [
        (result.start, result.end, KINDS[result.entity_type])
        for recognizer in recognizers
        for result in recognizer.analyze(text, list(KINDS), None)
        if result.score >= 0.4
    ]


def datatroves_spans(inputs: Inputs, texts: list[str]) -> dict:
    peer("datatrove", "pii", write_jsonl(inputs.scratch / "pii.jsonl", texts), inputs.scratch / "pii.json", inputs.lid)
    return json.loads((inputs.scratch / "pii.json").read_text())


def sentences(inputs: Inputs) -> None:
    """The first layer on Presidio's synthetic sentences."""
    rows = inputs.rows("pii/presidio-synth.jsonl.gz")
    texts, labels = [row["text"] for row in rows], labels_in(rows, KINDS)
    report("sakin", labels, (find_spans(text, frozenset(KINDS.values())) for text in texts))
    report("Presidio's patterns", labels, map(presidios_patterns(), texts))
    report("datatrove", labels, datatroves_spans(inputs, texts)["spans"])


def pages(inputs: Inputs) -> None:
    """Time on the pages' texts. Every hit is written to out/pii-hits.txt, to be read."""
    documents, stage = inputs.page_texts, PiiStage(PiiSettings())
    start = time.process_time()
    stage.process(documents)
    print(f"sakin: {(time.process_time() - start) / len(documents) * 1000:.3f} ms a text")
    texts, find = [each.text for each in documents], presidios_patterns()
    print(f"datatrove: {datatroves_spans(inputs, texts)['seconds'] / len(texts) * 1000:.3f} ms a text")
    start, sample = time.process_time(), texts[::10]
    for text in sample:
        find(text)
    print(f"Presidio's patterns: {(time.process_time() - start) / len(sample) * 1000:.1f} ms a text, on every tenth")
    hits = [(span, text) for text in texts for span in find_spans(text, frozenset(stage.settings.kinds))]
    print(f"hits in {len(texts)} texts:", dict(Counter(span.kind for span, _ in hits)))
    (ROOT / "out").mkdir(exist_ok=True)
    with (ROOT / "out/pii-hits.txt").open("w", encoding="utf-8") as file:
        for (start, end, kind), text in hits:
            print(kind, repr(f"{text[max(start - 28, 0) : start]}⟦{text[start:end]}⟧{text[end : end + 8]}"), file=file)


def names(inputs: Inputs) -> None:
    """The second layer. A label counts as found if a span touches it."""
    presidio, rows = (
        Presidio({"en": english_spacy_model(), "ja": "ja_ginza"}),
        inputs.rows("pii/presidio-synth.jsonl.gz"),
    )
    labels = labels_in(rows, {"PERSON": "name", "STREET_ADDRESS": "address"})
    report("English", labels, (list(presidio.spans(row["text"], "en")) for row in rows), wholly=False)
    with gzip.open(inputs.data / "pii/stockmark-ja-ner.json.gz") as file:
        rows = json.load(file)[:1000]
    labels = [[(*each["span"], "name") for each in row["entities"] if each["type"] == "人名"] for row in rows]
    report("Japanese", labels, (list(presidio.spans(row["text"], "ja")) for row in rows), wholly=False)
    start, sample = time.process_time(), inputs.page_texts[::40]
    for page in sample:
        list(presidio.spans(page.text, "en"))
    print(f"{(time.process_time() - start) / len(sample) * 1000:.0f} ms a page's text")


if __name__ == "__main__":
    run_sections(__doc__, [sentences, pages, names])
