"""Whether a student's labels mean what the solution's do."""

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from graders.kit.figures.faults import AXIS, PART, Fault, quoted, unknown_words
from graders.kit.figures.words import (
    MODELS,
    QUANTITIES,
    Printed,
    head,
    is_blank,
    numbers_in,
    plain,
)

Classes = Sequence[Sequence[str]]  # Lists of class names, each in the order of the codes 0, 1, 2.

# Each wording is replaced by the words on its left, in this order. A second word is the wider term.
_SYNONYMS = {
    "fpr": rf"(1|100|one) minus (spec\w*|tnr)|{QUANTITIES['fpr']}",
    "fnr": r"fnr|false negative rate|miss rate",
    "residual error": r"(\w+ )?\w+ minus \w+( hat| \w+)?|residuals?|resid|prediction errors?",
    "specificity score": QUANTITIES["specificity"],
    "recall score": QUANTITIES["recall"],
    "ap score": r"ap|(average|avg) precision",
    "precision score": QUANTITIES["precision"],
    "accuracy score": r"acc|accuracy|accuracies|(fraction|share|proportion|percent) correct",
    "fone score": r"f 1|f (score|measure)",
    "auc score": r"(roc )?(auc|auroc)|area",
    "rtwo score": r"r (2|squared)|r²",
    "rmse error": r"rmse|root mean squared? error",
    "mse error": r"mse|mean squared? error",
    "mae error": r"mae|mean absolute error",
    "importance": r"importances?|mdi|(decrease|reduction)( in| of)? impurity|impurity (decrease|reduction)",
    "predicted": r"pred\w*|y hat|fitted|estimated?|forecast\w*|confidence|output",
    "actual": r"true|actual\w*|observed|real|truth|measured|empirical|y test|^y$|targets?|"
    r"(fraction|frac|share|proportion|rate|frequency|percent\w*)( of)? pos(itives?)?|"
    r"positives? (rate|fraction)",
    "probability": r"probability|probabilities|proba?",
    "threshold": r"thresholds?|thresh|thr|cut ?offs?|^t$",
    "train": r"train\w*|in sample",
    "validation": r"(cross )?valid\w*|val|cv|test\w*|held ?out|hold ?out|unseen|out of sample",
    "rows": r"rows|samples?|examples|instances|observations|cases|records|size",
    "neighbours": r"k ?nn|(k ?)?(nearest )?neighbou?rs?|^k$",
    "alpha": r"alpha|α|lambda|λ|penalty|regulari[sz]ation( strength| parameter)?",
    "epoch": r"epochs?|iterations?",
    "forest": rf"random forests?|{MODELS['forest']}",
    "logistic": rf"logistic regression|{MODELS['logistic'].removesuffix('|^log')}",
    "tree": rf"decision trees?|estimators|{MODELS['tree']}",
    "bayes": r"(gaussian )?(naive bayes|nb)|gnb",
    "svm": r"svm|svc|support vector\w*( machine)?",
    "boosting": r"(gradient )?boost\w*|gbm?|gbdt",
    "coefficient": r"coefs?|coefficients?|weights?",
    "count": r"counts?|frequency|freq|number|num|n",
    "share": r"fraction|proportion|percent\w*|rate",
    "score": r"scores?|values?|metrics?|performance",
}
# Two labels that name different members of one family do not mean the same.
_FAMILIES = [
    set(family.split())
    for family in (
        "actual predicted residual",
        "train validation",
        "fpr fnr specificity recall precision ap accuracy fone auc rtwo rmse mse mae loss residual",
    )
]
_WEAK = frozenset({"count", "share", "score", "mean", "average", "max", "class", "label", "set", "curve"})
_FILLER = frozenset(
    "the of a an in on for per by with and at is vs rest ovr one all model classifier regressor data "  # noqa: SIM905
    "roc plot line".split()
)
_PRINTED = re.compile(
    r"(?i)(?:\b(?P<what>(?:roc[ _-]?)?auc|auroc|ap|area|(?:average|avg\.?) precision|brier|ece|"
    r"log[ _-]?loss|accuracy|acc|f1|r\$?\^?\{?[2²]\}?\$?|mae|rmse|mse|mean|median)"
    r"(?:[ _-]score)?\s*[=:≈]?|(?<=\w)(?: \(|:))"
    r"\s*(?P<number>-?\d*\.\d+ ?%?|\d+ ?%)(?:\s*(?:±|\+/-|\$\\pm\$)\s*[\d.]+)?"
)


def without_numbers(label: str) -> str:
    """A series' name, without the scores printed beside it: "forest" for "forest (AUC = 0.93)"."""
    bare = re.sub(r"\([\s,;]*\)", "", _PRINTED.sub(lambda found: "" if found["what"] else " (", label))
    return re.sub(r"\([\s,;]*\)|\($", "", bare.strip()).strip(" ,:;-")


def printed_scores(label: str) -> list[tuple[frozenset[str], Printed]]:
    """Each score in a label, with the words that say what it is, if any do."""
    found = _PRINTED.finditer(label)
    return [(meaning(one["what"] or ""), n) for one in found for n in numbers_in(one["number"])]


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
    # "Not spam" must not be taken for "spam".
    return re.sub(r"\b(?:not|non|no|without) (?!of\b)(?=[a-z])", "not", plain(text))


def _words(spelled: str) -> frozenset[str]:
    words = (f"{float(word):g}" if word[0] in "0123456789" else word for word in spelled.split())
    kept = [word.removesuffix("s") if len(word) > 3 else word for word in words if word not in _FILLER]
    return frozenset({"clas": "class", "los": "loss"}.get(word, word) for word in kept)


def _literal(text: str) -> frozenset[str]:
    try:
        return frozenset([f"{float(text.replace('−', '-')):.6g}"])
    except ValueError:
        return _words(_spelled(text)) or frozenset(plain(text).split())


class Names:
    """The solution's names for the series, bars or panels that a reader must tell apart."""

    def __init__(self, names: Iterable[str], beside: Iterable[str] = (), classes: Classes = ()) -> None:
        """`beside` are names of another sort that may share a label, as "forest" does with "training".

        `classes` lets a class's code stand for its name, and its name for its code.
        """
        self._classes = classes
        self.names = list(dict.fromkeys(filter(None, names)))
        self._beside = " ".join(beside)
        self._known: dict[str, str] = {}

    def named_by(self, text: str) -> str:
        """The one name that the text means, or "" if that is unclear."""
        if text not in self._known:
            bare = without_numbers(text)
            self._known[text] = (self._find(bare) or self._recoded(bare)) if self.names and bare else ""
        return self._known[text]

    def _recoded(self, text: str) -> str:
        meant = set()
        for names in self._classes:
            codes = [str(code) for code in range(len(names))]
            for said, other in ((names, codes), (codes, names)):
                if found := Names(said).named_by(text):
                    meant.add(self._find(other[said.index(found)]))
        meant.discard("")
        return meant.pop() if len(meant) == 1 else ""

    def _find(self, text: str) -> str:
        if text in self.names:
            return text
        for read in (_literal, meaning):
            known = {name: read(name) - (_WEAK if read is meaning else set()) for name in self.names}
            common = frozenset.intersection(*known.values()) if len(known) > 1 else frozenset()
            vocabulary = frozenset().union(*known.values())
            said = {_completed(word, vocabulary) for word in read(text)}
            # A name that is all of another's, as "accuracy" is of "balanced accuracy", keeps its words.
            own: dict[str, frozenset[str]] = {
                name: words - common or (words if read is _literal else frozenset())
                for name, words in known.items()
            }
            whole = [name for name, words in own.items() if words and words <= said]
            largest = [name for name in whole if all(known[other] <= known[name] for other in whole)]
            if len(largest) == 1:
                return largest[0]
            spare = (_WEAK | read(self._beside)) - vocabulary
            core = {word for word in said - spare - common if word in vocabulary or not word[0].isdigit()}
            shortened = [name for name, words in known.items() if core and core <= words]
            if len(shortened) == 1 and not whole:
                return shortened[0]
        initials = [name for name in self.names if "".join(w[0] for w in plain(name).split()) == plain(text)]
        return initials[0] if len(initials) == 1 else ""


def _completed(word: str, vocabulary: frozenset[str]) -> str:
    """The known word that this one shortens or misspells, else itself."""
    if word in vocabulary or len(word) < 3 or not word.isalpha():
        return word
    close = [known for known in vocabulary if known.startswith(word)] or [
        known
        for known in difflib.get_close_matches(word, vocabulary, 2, 0.82)
        if known[:2] == word[:2] and abs(len(known) - len(word)) < 2
    ]
    return close[0] if len(close) == 1 else word


def names_axis(label: str, wanted: str, other: str) -> bool:
    """Whether the label means what the solution calls this axis, and not what it calls the `other`."""
    if plain(label) == plain(wanted):
        return not is_blank(label)
    own, others = _gist(wanted), _gist(other)
    aside = meaning(wanted) - others - set().union(*_FAMILIES)
    for text in dict.fromkeys([head(label), label]):
        said = frozenset(_completed(word, own) for word in meaning(text))
        if any(said & family and own & family and not said & own & family for family in _FAMILIES):
            return False
        shared = said & (((own - others) or own) | aside)
        if shared - _WEAK or (shared and any(one <= _WEAK | {"train", "validation"} for one in (said, own))):
            return True
    return False


def _gist(label: str) -> frozenset[str]:
    """Without an aside such as "(Positive class: 1)", unless the meaning lies there."""
    return meaning(head(label)) if meaning(head(label)) - _WEAK else meaning(label)


def axis_faults(labels: Sequence[str], wanted: Sequence[str], letters: str = "xy") -> list[Fault]:
    """Only an axis that the solution names needs a name."""
    sides = list(zip(labels, wanted, reversed(wanted), letters, strict=True))
    if not any(names_axis(*side[:3]) for side in sides) and all(names_axis(a, c, b) for a, b, c, _ in sides):
        return [
            Fault(f"The {letter} axis is called {quoted(label)}, but that is not what it shows.", PART)
            for label, _, _, letter in sides
        ]
    faults = []
    for label, own, other, letter in sides:
        if not is_blank(own) and not names_axis(label, own, other):
            missing = is_blank(label) or plain(label) in ("x", "y")
            faults.append(
                Fault(f"Name the {letter} axis.", AXIS)
                if missing
                else unknown_words(label, f"on the {letter} axis")
            )
    return faults
