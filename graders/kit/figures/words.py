"""What the words and numbers in a figure mean."""

from __future__ import annotations

import difflib
import re
from collections import abc
from dataclasses import dataclass
from functools import lru_cache

OTHER = "other"  # Names something, but not what was asked for.

_SPELLED = (
    "precision recall threshold sensitivity specificity positive negative malignant benign predicted "
    "actual training validation logistic regression forest accuracy"
)
_FILLER = (
    r"\d+|[a-z]|axis|label|title|row|col|columns?|index|line|curve|series|child|none|model|classifier|"
    r"estimator|clf|data|plot|auc|roc|ap|area|average|avg|mean|the|of|todo|xlabel|ylabel|variable|"
    r"first|second|third|one|two|three|my|name"
)

QUANTITIES = {
    "fpr": r"fpr|fp (rate|fraction)|false (pos\w*|alarms?)( rate| fraction| percent|$)|fall ?out|"
    r"(1|100|one minus) (spec\w*|tnr)|type (i|1) error|fp (fp tn|tn fp|n)",
    "specificity": r"specificity|tnr|true negative rate",
    "recall": r"recalls?|rec|tpr|tp (rate|fraction)|true pos\w*( rate| fraction| percent|$)|sens(itivity)?|"
    r"(hit|detection) rate|tp (tp fn|fn tp)",
    "precision": r"precisions?|prec|ppv|positive predict\w*",
    "threshold": r"thresholds?|thresh|thr|cut ?(offs?|points?)|cuts?|probability|proba?|boundary|tau|theta|"
    r"p (malignant|positive|cancer)|^t$",
    "rows": r"rows?(?! \d)|samples?|examples?|sizes?|instances|observations|patients|cases|records|points|"
    r"train\w* (set|data)|^[nm]$|n train|data used",
    "share": r"fractions?|share|proportion|percent\w*|portion|pct",
    "loss": r"error|loss",
    OTHER: r"depth|epochs?|iterations?|folds?|time|features?|estimators|trees|alpha|frequency|radius|"
    r"fnr|false negative rate|f 1|accuracy|^(score|value)s?$",
}
_IN_PLAIN_WORDS = {
    "fpr": r"(benign|negatives|healthy)( \w+){0,3} (flagged|called)",
    "recall": r"(malignant|positives|cancers)( \w+){0,3} (caught|found|detected|flagged)",
}
RATES = frozenset({"fpr", "specificity", "recall", "precision"})
MODELS = {
    # In this order: a forest is made of trees, and a pipeline can hold any model.
    "forest": r"forests?|rfc?|randomforest\w*|rand ?for",
    "logistic": r"logistic\w*|log ?reg\w*|logit|lrc?|log r|^log",
    "tree": r"trees?|dtc?|dtree|decisiontree\w*|cart",
}
_NO_MODEL = (
    r"chance|random|baseline|no skill|perfect|ideal|diagonal|guess\w*|svm|svc|knn|bayes|boost\w*|xgb\w*|"
    r"neural|mlp|dummy|linear regression|precision|recall|tpr|fpr"
)
_POSITIVE = r"pos|positives?|yes|cancer\w*|ill|sick|diseased?"
_NEGATIVE = r"neg|negatives?|no|healthy|well|normal"
_NUMBER = re.compile(r"(?<![\w.])(-?(?:\d{1,15}(?:\.\d{0,20})?|\.\d{1,20}))(?:e([-+]?\d\d?))?\s*(\\?%)?")


@dataclass(frozen=True)
class Printed:
    """A number as it was printed."""

    value: float  # A percentage is held as a fraction.
    decimals: int  # Of that value. Negative for one such as 1.1e+02.
    percent: bool
    before: str  # The text that leads up to it.

    def could_be(self, exact: float) -> bool:
        return abs(self.value - exact) <= 0.5 * 10.0**-self.decimals + 1e-9


def numbers_in(text: str) -> list[Printed]:
    text = re.sub(r"(?<![\d.,])([01]),(?=\d)", r"\1.", text.replace("−", "-"))
    text = re.sub(r"(?<=\w)(?<![\d.]e)[-_](?=\d)", " ", text)
    found = []
    for match in _NUMBER.finditer(text):
        digits, power, percent = match.groups()
        shift = int(power or 0) - 2 * bool(percent)
        decimals = len(digits.partition(".")[2]) - shift
        found.append(Printed(float(f"{digits}e{shift}"), decimals, bool(percent), text[: match.start()]))
    return found


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower-case words, with camel case split and small slips of spelling mended."""
    text = re.sub(r"\\(?:wide)?hat\W*(?:\\math\w+\W*)?([a-zA-Z])", r" \1 hat ", text)
    text = re.sub("(?i)ŷ|y\u0302", " y hat ", text)
    text = re.sub(r"\\(?:math\w+|text\w*)", " ", text).replace("τ", " tau ").replace("θ", " theta ")
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("%", " percent ")
    return " ".join(map(_mended, re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text.casefold())))


@lru_cache(maxsize=4096)
def _mended(word: str) -> str:
    close = difflib.get_close_matches(word, _SPELLED.split(), 1, 0.84) if 5 <= len(word) <= 13 else []
    return close[0] if close else word


def says(text: str, pattern: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", plain(text)) is not None


def is_empty(text: str) -> bool:
    """Whether the text tells a reader nothing, as with "x" or "Model 2"."""
    words = [word for word in plain(text).split() if not re.fullmatch(r"[\d.]+", word)]
    return all(re.fullmatch(_FILLER, word) for word in words)


def names_nothing(label: str) -> bool:
    """Whether an axis's label is as good as none. A letter such as "R" may be short for something."""
    return is_empty(label) and not re.fullmatch("[a-wz]", plain(label))


def is_blank(label: str) -> bool:
    """Whether a label is missing, or is what a library writes where there is none."""
    return plain(label) in ("", "none", "nan")


def head(text: str) -> str:
    """What comes before an aside or a definition."""
    return re.split(r"[:(=]", text)[0]


def quantities(label: str) -> frozenset[str]:
    found = {name for name, pattern in QUANTITIES.items() if says(label, pattern)}
    if len(found & RATES) > 1 and head(label) != label and quantities(head(label)) & RATES:
        return quantities(head(label))
    if not found & RATES:
        found |= {name for name, pattern in _IN_PLAIN_WORDS.items() if says(label, pattern)}
    return frozenset(found - {"specificity"} if "fpr" in found else found)


def metrics_named(text: str) -> set[str]:
    found = set(quantities(text) & {"precision", "recall"})
    found |= {name for name in ("precision", "recall") if plain(text) == name[0]}
    return found or ({OTHER} if says(text, r"f 1|accuracy|specificity|fpr") else set())


def models_named(text: str, models: abc.Sequence[str]) -> set[str]:
    patterns = {**MODELS, **{name: re.escape(plain(name)) for name in models if name not in MODELS}}
    found = {name for name, pattern in patterns.items() if says(text, pattern)}
    if "forest" in found and not says(text, r"decision tree|dt"):
        found.discard("tree")
    # scikit-learn's displays call the scaled logistic model "Pipeline".
    if not found and says(text, "pipeline|pipe"):
        found = {"logistic"}
    found = {name if name in models else OTHER for name in found}
    return found or ({OTHER} if says(text.replace("verage precision", ""), _NO_MODEL) else set())


def sets_named(text: str) -> set[str]:
    found = {"train"} if says(text, r"train\w*|in sample") else set()
    if says(text, r"(?<!cross )valid\w*|(?<!cross )val|test\w*|held ?out|hold ?out|unseen|dev|out of \w+"):
        found.add("validation")
    return found or ({"validation"} if says(text, r"cv|cross\w*") else set())


def depths_named(text: str, depths: abc.Sequence[int]) -> set[str]:
    words = re.sub(r"\b(fig\w*|plot|panel|chart|model|exercise) \d+|\d+ (sd|std)", " ", plain(text))
    known = set(map(str, depths))
    stated = re.findall(r"depths? (?:of )?(\d+)\b(?: (?:and|vs|versus|against|or) (\d+)\b)?", words)
    found = {depth if depth in known else OTHER for pair in stated for depth in pair if depth}
    found = found or set(words.split()) & known
    by_word = {str(max(depths)): "deep|deeper", str(min(depths)): "shallow|shallower|stump"}
    return found or {depth for depth, pattern in by_word.items() if says(text, pattern)}


def class_named(text: str, positive: str, negative: str) -> str:
    """ "positive" or "negative"; else "0" or "1" for a bare code, which can mean either; else empty."""
    names = [re.escape(plain(name)) for name in (positive, negative)]
    short = [f"{name[:3]}|{name[0]}" for name in (plain(positive), plain(negative))]
    for yes, no in (names, short, (_POSITIVE, _NEGATIVE)):
        for pattern, named, negated in ((yes, "positive", "negative"), (no, "negative", "positive")):
            if says(text, rf"(not|non|no) ?({pattern})"):
                return negated
            if says(text, pattern) and not (yes == names[0] and says(text, yes) and says(text, no)):
                return named
    codes = [number.value for number in numbers_in(text)]
    if codes in ([0], [1]):
        return f"{abs(codes[0]):.0f}"
    return {"false": "0", "true": "1"}.get(plain(text), "")


def side_named(text: str) -> str:
    """Which side of a confusion matrix the text names: "predicted", "true", or empty."""
    predicted = says(text, r"pred\w*|y ?hat|model\w*|output|flagged|classified|estimated|called|guess\w*")
    true = says(text, r"true|actual\w*|real\w*|truth|observed|y test|reference|gold|known|biopsy|expected")
    if predicted and true and head(text) != text:
        return side_named(head(text))
    return "" if predicted == true else "predicted" if predicted else "true"
