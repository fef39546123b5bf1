"""The charts of one evaluation, or of several side by side."""

from collections.abc import Sequence
from typing import Any

from annotator.evaluation.published import PUBLISHED
from portal.charts import Bar, bar_chart, line_chart
from portal.evaluations.models import Evaluation

_BARS = {
    "mention_f1": "Mention F1: exact offsets",
    "linked_f1": "Linked F1: exact offsets and concepts",
    "document_f1": "Document F1: concepts a document",
    "top1": "Top 1: linking the gold mentions",
}
_FEWEST = 10  # mentions, for a point of the reliability curve
_MODES = {"": "", "_no_abbreviations": ", no abbreviations"}


def charts(runs: Sequence[Evaluation]) -> list[dict[str, Any]]:
    labels = [
        f"{number}. {run}" if len(runs) > 1 else str(run) for number, run in enumerate(runs, 1)
    ]
    labelled = list(zip(labels, runs, strict=True))
    splits = {(run.corpus.public_name, run.split) for run in runs}
    corpus, split = min(splits)
    published = PUBLISHED.get(corpus, {}) if len(splits) == 1 and split == "test" else {}

    def bars(metric: str) -> list[Bar]:
        own = [
            Bar(n, r.scores[metric], r.intervals.get(metric))
            for n, r in labelled
            if metric in r.scores
        ]
        theirs = [
            Bar(f"{n} (published)", s[metric], None, True)
            for n, s in published.items()
            if metric in s
        ]
        return own + theirs if own else []

    def curves(name: str) -> dict[str, dict[int, float]]:
        return {
            label + note: dict(enumerate(run.curves.get(name + suffix, []), 1))
            for label, run in labelled
            for suffix, note in _MODES.items()
        }

    def parts(names: dict[str, str]) -> list[Bar]:
        pairs = (
            (f"{note}: {n}", r.scores.get(m)) for n, r in labelled for m, note in names.items()
        )
        return [Bar(label, score) for label, score in pairs if score is not None]

    reliability = {
        label: {round(score): right for score, right, count in bins if count >= _FEWEST}
        for label, run in labelled
        if (bins := run.curves.get("reliability"))
    }
    ideal = {"As the score says": {0: 0.0, 100: 100.0}} if reliability else {}
    drawn = (
        *(bar_chart(title, bars(metric)) for metric, title in _BARS.items()),
        bar_chart(
            "Top 1 for names seen and unseen in training",
            parts({"seen_top1": "Seen", "unseen_top1": "Unseen"}),
        ),
        bar_chart(
            "Top 1 with and without abbreviations",
            parts({"top1": "With", "top1_no_abbreviations": "Without"}),
        ),
        line_chart("A right concept among the first k", "k", curves("top_k")),
        line_chart("F-score at each rank threshold (Cho et al.)", "Rank", curves("rank_f1")),
        line_chart(
            "Reliability: how often the first candidate is right", "Score, %", reliability | ideal
        ),
    )
    return list(filter(None, drawn))
