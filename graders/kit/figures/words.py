"""The vocabulary: what the words and numbers in a figure mean."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass
from functools import lru_cache

# Each wording is replaced by the terms on its left, in this order. A second term is the wider one.
_SYNONYMS = {
    "fpr": r"fpr|fp (rate|fraction)|false (pos\w*|alarms?)( rate| fraction| percent|$)|fall ?out|"
    r"(1|100|one)( minus)? (spec\w*|tnr)|type (i|1) error|fp (fp tn|tn fp|n)|"
    r"(benign|negatives|healthy)( \w+){0,3} (flagged|called)",
    "fnr": r"fnr|false negative rate|miss rate",
    "residual error": r"(\w+ )?\w+ minus (y|pred\w*|actual|true|observed|fitted|measured)( \w+)?|residuals?|"
    r"resid|prediction errors?",
    "specificity score": r"specificity|tnr|true negative rate",
    "recall score": r"recalls?|rec|tpr|tp (rate|fraction)|true pos\w*( rate| fraction| percent|$)|"
    r"sens(itivity)?|(hit|detection) rate|tp (tp fn|fn tp)|"
    r"(malignant|positives|cancers)( \w+){0,3} (caught|found|detected|flagged)",
    "ap score": r"ap|(average|avg) precision",
    "precision score": r"precisions?|prec|ppv|positive predict\w*",
    "accuracy score": r"acc|accuracy|accuracies|(fraction|share|proportion|percent) correct",
    "fone score": r"f 1|f (score|measure)",
    "auc score": r"(roc )?(auc|auroc)|area",
    "rtwo score": r"r (2|squared)|r²",
    "rmse error": r"rmse|root mean squared? error",
    "mse error": r"mse|mean squared? error",
    "mae error": r"mae|mean absolute error",
    "importance": r"importances?|mdi|(decrease|reduction)( in| of)? impurity|impurity (decrease|reduction)",
    "predicted": r"pred\w*|y ?hat|fitted|estimated?|forecast\w*|confidence|output|flagged|classified|called",
    "actual": r"true|actual\w*|observed|real\w*|truth|measured|empirical|y test|^y$|targets?|gold|known|"
    r"biopsy|(fraction|frac|share|proportion|rate|frequency|percent\w*)( of)? pos(itives?)?|"
    r"positives? (rate|fraction)",
    "threshold probability": r"thresholds?|thresh|thr|cut ?(offs?|points?)|cuts?|boundary|tau|theta|^t$",
    "probability": r"probability|probabilities|proba?|p (malignant|positive|cancer)",
    "rows": r"train\w* (set |data )?(sizes?|rows|samples|examples)|n train|data used|^[nm]$",
    "train": r"train\w*|in sample",
    "validation": r"(cross )?valid\w*|val|cv|test\w*|held ?out|hold ?out|unseen|dev|out of (sample|fold|bag)",
    "rows ": r"rows?(?! \d)|samples?|examples?|instances|observations|patients|cases|records|points|sizes?",
    "neighbours": r"k ?nn|(k ?)?(nearest )?neighbou?rs?|^k$",
    "alpha": r"alpha|α|lambda|λ|penalty|regulari[sz]ation( strength| parameter)?",
    "epoch": r"epochs?|iterations?",
    "forest": r"((random ?)?forest\w*|rfc?|rand ?for)( classifier)?"
    r"( (of |with )?(\d+ |decision )?trees| n estimators)?",
    "logistic": r"logistic\w*( regression)?|log ?reg\w*|logit|lrc?|log r|^log$",
    "linear": r"linear regression",
    "tree": r"(decision ?)?trees?|dtc?|dtree|decisiontree\w*|cart|estimators",
    "bayes": r"(gaussian )?(naive bayes|nb)|gnb",
    "svm": r"svm|svc|support vector\w*( machine)?",
    "boosting": r"(gradient )?boost\w*|gbm?|gbdt|xgb\w*",
    "network": r"neural( net\w*)?|mlp",
    "guide": r"chance|random|baseline|perfect\w*|ideal|zero|guess\w*|no ?skill|reference|diagonal|dummy",
    "coefficient": r"coefs?|coefficients?|weights?",
    "count": r"counts?|frequency|freq|number|num|n",
    "share": r"fractions?|proportion|percent\w*|portion|pct|rates?",
    "score": r"scores?|values?|metrics?|performance|correct\w*",
}
# Two labels that name different members of one family do not mean the same.
FAMILIES = [
    frozenset(family.split())
    for family in (
        "actual predicted residual",
        "train validation",
        "fpr fnr specificity recall precision ap accuracy fone auc rtwo rmse mse mae loss residual",
        "forest logistic linear tree bayes svm boosting network neighbours",
    )
]
RATES = frozenset({"fpr", "fnr", "specificity", "recall", "precision", "accuracy", "fone"})
# What an axis can be said to show that is no mere wording of something else.
QUANTITIES = RATES | {"threshold", "loss", "depth", "epoch", "fold", "time", "feature", "tree", "alpha"}
# These say little alone, and nothing beside a stronger word.
WEAK = frozenset({"count", "share", "score", "mean", "average", "max", "class", "label", "set", "curve"})
_FILLER = (
    "the|of|an?|in|on|for|per|by|with|and|at|is|vs|rest|ovr|one|all|model|classifier|regressor|data|roc|"
    "plot|line"
)
_PLACEHOLDER = (
    rf"{_FILLER}|[\d.]+|[a-z]|axis|label|title|row|col|columns?|index|curve|series|child|none|estimator|clf|"
    r"auc|ap|area|average|avg|mean|todo|xlabel|ylabel|variable|first|second|third|two|three|my|name"
)
_SPELLED = (
    "precision recall threshold sensitivity specificity positive negative malignant benign predicted "
    "actual training validation logistic regression forest accuracy"
)
_YES_AND_NO = r"pos|positives?|yes", r"neg|negatives?|no"
_ILL_AND_WELL = r"cancer\w*|malignant|ill|sick|diseased?", r"healthy|benign|well|normal"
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
    return all(re.fullmatch(_PLACEHOLDER, word) for word in plain(text).split())


def names_nothing(label: str) -> bool:
    """Whether an axis's label is as good as none. A letter such as "R" may be short for something."""
    return is_empty(label) and not re.fullmatch("[a-wz]", plain(label))


def is_blank(label: str) -> bool:
    """Whether a label is missing, or is what a library writes where there is none."""
    return plain(label) in ("", "none", "nan")


def head(text: str) -> str:
    """What comes before an aside or a definition."""
    return re.split(r"[:(=]", text)[0]


@lru_cache(maxsize=4096)
def meaning(text: str) -> frozenset[str]:
    """The words that carry a label's meaning, with one word for each set of synonyms."""
    rest, found = _spelled(text), []
    for words, pattern in _SYNONYMS.items():
        rest, times = re.subn(rf"\b(?:{pattern})\b", "|", rest)
        found += words.split() if times else []
    return frozenset(found) | _words(rest.replace("|", " "))


def _spelled(text: str) -> str:
    text = re.sub(r"(?<=[\w$}])(?: [-−–] (?=[\w$\\])|-(?=y_|pred|actual))", " minus ", text)
    text = re.sub(r"(?i)\b(fig\w*|exercise)\.? ?\d[\d.]*|\b\d+ cv folds\b|\b\d+ ?(sd|std)\b", " ", text)
    # "Not spam" must not be taken for "spam".
    return re.sub(r"\b(?:not|non|no|without) (?!of\b)(?=[a-z])", "not", plain(text))


def _words(spelled: str) -> frozenset[str]:
    words = (f"{float(word):g}" if word[0] in "0123456789" else word for word in spelled.split())
    kept = [
        word.removesuffix("s") if len(word) > 3 else word for word in words if not re.fullmatch(_FILLER, word)
    ]
    return frozenset({"clas": "class", "los": "loss"}.get(word, word) for word in kept)


def literal(text: str) -> frozenset[str]:
    """A label's own words, with no synonym put in their place."""
    try:
        return frozenset([f"{float(text.replace('−', '-')):.6g}"])
    except ValueError:
        return _words(_spelled(text)) or frozenset(plain(text).split())


def gist(label: str) -> frozenset[str]:
    """The meaning without an aside such as "(Positive class: 1)", unless it lies in the aside."""
    return (
        meaning(head(label)) if meaning(head(label)) - WEAK and not is_empty(head(label)) else meaning(label)
    )


def class_named(text: str, positive: str, negative: str, positive_is_ill: bool = False) -> str:
    """Return "positive" or "negative"; else "0" or "1" for a bare code, which can mean either; else ""."""
    names = [re.escape(plain(name)) for name in (positive, negative)]
    short = [f"{name[:3]}|{name[0]}" for name in (plain(positive), plain(negative))]
    for yes, no in (names, short, *([_ILL_AND_WELL] if positive_is_ill else []), _YES_AND_NO):
        if (yes, no) == _YES_AND_NO and says(text, r"no [a-z]+") and not positive_is_ill:
            break  # "No tumour" may be either class.
        for pattern, named, negated in ((yes, "positive", "negative"), (no, "negative", "positive")):
            if says(text, rf"(not|non|no) ?({pattern})"):
                return negated
            if says(text, pattern) and not (yes == names[0] and says(text, yes) and says(text, no)):
                return named
    codes = [number.value for number in numbers_in(text)]
    if codes in ([0], [1]):
        return f"{abs(codes[0]):.0f}"
    return {"false": "0", "true": "1"}.get(plain(text), "")


def health_named(text: str) -> str:
    """Return "ill" or "well" for a class such as "Cancer" or "No disease"; else ""."""
    said = [state for state, pattern in zip(("ill", "well"), _ILL_AND_WELL) if says(text, pattern)]
    if len(said) != 1:
        return ""
    return {"ill": "well", "well": "ill"}[said[0]] if says(text, "not|non|no") else said[0]


def side_named(text: str) -> str:
    """Which side of a confusion matrix the text names: "predicted", "true", or empty."""
    said = meaning(text)
    predicted = "predicted" in said or says(text, r"model\w*|guess\w*")
    true = ("actual" in said and not says(text, "^(y|target)$")) or says(text, "reference|expected")
    if predicted and true and head(text) != text:
        return side_named(head(text))
    return "" if predicted == true else "predicted" if predicted else "true"
