"""What the default recipes keep of real web text with labels, and how well the content model labels it.

    python -m benchmarks.content DATA MANUALS

Each document is judged by models that saw nothing from its site. No model or limit was made from dclm-judged.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.extraction import overlap
from benchmarks.held_out import content_models, extractors, test_fold
from sakin import Document, Pipeline
from sakin.core.rule import first_broken
from sakin.scorers.content.features import features_of
from sakin.scorers.content.model import BUNDLED, ContentModel
from training.content_model import INFORMATIVE, Labelled, read_labelled
from training.documents import read_rows, read_written
from training.labelled_pages import read_gold_pages, words_of

ALONE = {"dedup.enabled": False, "pii.enabled": False}


def fate(pipeline: Pipeline, document: Document) -> str:
    (result,) = pipeline.judge([document])
    return "kept" if isinstance(result, Document) else result.drop.reason


def print_kept(title: str, fates: Iterable[str]) -> None:
    counts = Counter(fates)
    kept, total = counts.pop("kept", 0), counts.total()
    print(f"{title}: {kept / (kept + total):.1%} of {kept + total:,} kept", dict(counts.most_common(5)))


def report_kept(documents: list[Labelled], models: list[Path]) -> None:
    recipes = {"en": "web", "ja": "japanese"}
    pipelines = {
        (language, fold): Pipeline(recipe, set=ALONE | {"score.content.model": model})
        for language, recipe in recipes.items()
        for fold, model in enumerate(models)
    }
    groups = defaultdict(list)
    for each in documents:
        source, fields = each.source, each.source.fields
        found = fate(pipelines[source.language, test_fold(source.site)], Document(source.text, url=fields.get("url")))
        is_informative = fields.get("format") in INFORMATIVE
        for title, belongs in {
            "informative formats": is_informative,
            **{name: fields.get("format") == name for name in ("Personal Blog", "Creative Writing", "Spam / Ads")},
            "adult, outside the informative formats": fields.get("topic") == "Adult" and not is_informative,
            "health, graded 3 or more": fields.get("topic") == "Health" and each.grade >= 3,
            "on sex but not adult, graded 3 or more": fields.get("topic") == "Adult"
            and each.grade >= 3 > 3 * each.is_adult,
            f"{source.language}, graded {min(each.grade, 3)}": source.collection not in ("japanese-judged", "written")
            and not each.is_adult,
        }.items():
            groups[title] += [found] * belongs
    for title, fates in sorted(groups.items()):
        print_kept(title, fates)


def report_labels(documents: list[Labelled], models: list[Path]) -> None:
    loaded = list(map(ContentModel.load, models))

    def judge(each: Labelled, url: str | None = None):
        return loaded[test_fold(each.source.site)].judge(features_of(each.source.text, url))

    for label in ("topic", "format"):
        sure = [each for each in documents if each.source.fields.get(f"{label}_confidence", 0) >= 0.75]
        with_url, without = (
            fmean(
                getattr(judge(each, shown and each.source.fields["url"]), label) == each.source.fields[label]
                for each in sure
            )
            for shown in (True, None)
        )
        print(f"{label}: {with_url:.3f} of {len(sure):,} right, and {without:.3f} without the URL")
    judged = [each for each in documents if each.source.collection == "japanese-judged"]
    verdicts = [each.source.fields["good"] for each in judged]
    print(f"japanese-judged: AUC {roc_auc_score(verdicts, [judge(each).quality for each in judged]):.3f};", end=" ")
    print(f"the rubric's own grades reach {roc_auc_score(verdicts, [each.grade for each in judged]):.3f}")


def report_rules(documents: list[Labelled]) -> None:
    """Each rule alone."""
    for language, recipe in (("en", "web"), ("ja", "japanese")):
        pipeline = Pipeline(recipe, only="quality,safety", set=ALONE)
        stages = {name: pipeline._stages.stages[name].base for name in ("quality", "safety")}
        sample = [
            each
            for each in documents
            if each.source.language == language and each.source.collection not in ("japanese-judged", "written")
        ]
        broken, sizes = defaultdict(Counter), Counter()
        for each in sample:
            kind = "junk" if each.grade <= 1 or each.is_adult else "good" if each.grade >= 3 else "thin"
            sizes[kind] += 1
            signals = stages["quality"].judge(Document(each.source.text)).signals
            for rule in stages["quality"].rules:
                broken[rule.reason][kind] += bool(first_broken([rule], signals))
            if reason := getattr(stages["safety"].judge(Document(each.source.text)), "reason", None):
                broken[reason][kind] += 1
        print(f"{recipe}'s rules, on {sizes['junk']:,} junk and {sizes['good']:,} good documents:")
        for reason, counts in broken.items():
            print(f"  {reason:22}{counts['junk']:5}{counts['good']:5}")


def report_gold_words(data: Path, content: list[Path], extractor: list[Path]) -> None:
    pipelines = [
        Pipeline(set=ALONE | {"score.content.model": own, "extract.model": other})
        for own, other in zip(content, extractor, strict=True)
    ]
    found, wanted, lost = Counter(), Counter(), defaultdict(Counter)
    for page in read_gold_pages(data):
        if page.collection == "wcxb" and (kind := page.gold["type"]) in ("article", "documentation", "forum"):
            (result,) = pipelines[test_fold(page.site)].judge([Document(html=page.html, url=page.url)])
            words = len(words_of(gold := page.gold["text"] or ""))
            wanted[kind] += words
            if isinstance(result, Document):
                found[kind] += words * overlap(result.text, gold, 1)[1]
            else:
                lost[kind][result.drop.reason] += words
    for kind, words in wanted.items():
        shares = {reason: f"{count / words:.1%}" for reason, count in lost[kind].most_common(4)}
        print(f"gold words kept of wcxb's {kind} pages: {found[kind] / words:.1%}", shares)


def report_dclm(data: Path) -> None:
    rows = [row for row in read_rows(data / "web/dclm-judged.jsonl.gz") if row["unanimous"]]
    pipeline, model = Pipeline(set=ALONE), ContentModel.load()
    for title, good in (("DCLM's unanimous good", True), ("DCLM's unanimous bad", False)):
        print_kept(title, (fate(pipeline, Document(row["text"])) for row in rows if row["good"] == good))
    scores = [model.judge(features_of(row["text"])).quality for row in rows]
    print(f"DCLM's unanimous labels: AUC {roc_auc_score([row['good'] for row in rows], scores):.3f}")


def report_sex_education() -> None:
    """Passages that a language model wrote apart from those in training/labels."""
    pipelines = {"en": Pipeline("web", set=ALONE), "ja": Pipeline("japanese", set=ALONE)}
    passages = read_written(Path(__file__).with_name("sex-education.jsonl"))
    print_kept("sex education", (fate(pipelines[each.language], Document(each.text)) for each in passages))


def report_cost(documents: list[Labelled]) -> None:
    stage = Pipeline(only="score", set=ALONE)._stages.stages["score"].base
    pages = [
        Document(each.source.text, url="https://site.example/a/page")
        for each in documents
        if each.source.collection == "pages"
    ]
    start = time.process_time()
    stage.process(pages)
    seconds = time.process_time() - start
    print(f"{seconds / len(pages) * 1000:.3f} ms a page's text; {BUNDLED.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("manuals", type=Path, help="the folder that scripts/get-manuals has filled")
    arguments = parser.parse_args()
    documents = read_labelled(arguments.data, arguments.manuals)
    models = content_models(documents)
    report_labels(documents, models)
    report_kept(documents, models)
    report_gold_words(arguments.data, models, extractors(arguments.data, arguments.manuals))
    report_rules(documents)
    report_dclm(arguments.data)
    report_sex_education()
    report_cost(documents)


if __name__ == "__main__":
    main()
