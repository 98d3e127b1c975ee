"""Whether a student's labels mean what the task's do: those of series, of axes, and of printed scores."""

from __future__ import annotations

import difflib
import re
from collections import abc

from .faults import AXIS, PART, Fault, quoted, unknown_words
from .words import (
    FAMILIES,
    QUANTITIES,
    RATES,
    WEAK,
    Printed,
    class_named,
    gist,
    head,
    is_blank,
    literal,
    meaning,
    names_nothing,
    numbers_in,
    plain,
    says,
)

Classes = abc.Sequence[abc.Sequence[str]]  # Lists of class names, each in the order of the codes 0, 1, 2.
OTHER = "(other)"  # What a label names if it clearly means something that was not asked for.

_CODES = {"negative": 0, "0": 0, "positive": 1, "1": 1}
_AN_AREA = r"(auc|auroc|auprc|ap|area|(average|avg) prec\w*)( score| of)?$"
_NO_AREA = r"(c|depth|estimators|threshold|size|iter|state|alpha|at|f 1|acc|accuracy|precision|recall)$"
_PRINTED = re.compile(
    r"(?i)(?:\b(?P<what>(?:roc[ _-]?)?auc|auroc|ap|area|(?:average|avg\.?) precision|brier|ece|"
    r"log[ _-]?loss|accuracy|acc|f1|r\$?\^?\{?[2²]\}?\$?|mae|rmse|mse|mean|median)"
    r"(?:[ _-]score)?\s*(?:[=:≈]|(?!\s*\d+\b(?![.%])))|(?<=\w)(?: \(|:))"
    r"\s*(?P<number>-?\d*\.\d+ ?%?|\d+ ?%|(?(what)\d+\b|(?!)))(?:\s*(?:±|\+/-|\$\\pm\$)\s*[\d.]+)?"
)


def without_numbers(label: str) -> str:
    """A series' name, without the scores printed beside it: "forest" for "forest (AUC = 0.93)"."""
    bare = re.sub(r"\([\s,;]*\)", "", _PRINTED.sub(lambda found: "" if found["what"] else " (", label))
    return re.sub(r"\([\s,;]*\)|\($", "", bare.strip()).strip(" ,:;-")


def printed_scores(label: str) -> list[tuple[frozenset[str], Printed]]:
    """Each score in a label, with the words that say what it is, if any do."""
    found = _PRINTED.finditer(label)
    return [(meaning(one["what"] or ""), n) for one in found for n in numbers_in(one["number"])]


def printed_areas(text: str) -> list[Printed]:
    """The numbers that a reader would take for the area under a ROC or precision-recall curve."""
    numbers = [n for n in numbers_in(text) if not re.search(r"(±|\+/?-|pm)\W*$", n.before)]
    titled = [n for n in numbers if says(n.before, _AN_AREA)]
    return titled or [n for n in numbers if n.decimals > 0 and not says(n.before, _NO_AREA)][:1]


class Names:
    """The task's names for the series, bars or panels that a reader must tell apart."""

    def __init__(
        self,
        names: abc.Iterable[str],
        beside: abc.Iterable[str] = (),
        classes: Classes = (),
        aliases: abc.Mapping[str, str] | None = None,
    ) -> None:
        """`beside` are names of another sort that may share a label, as "forest" does with "training".

        `classes` lets a class's code stand for its name, and its name for its code. `aliases` gives a
        name a pattern of other words that mean it in this one task.
        """
        self._classes, self._aliases = classes, aliases or {}
        self.names = list(dict.fromkeys(filter(None, names)))
        self._beside = " ".join(beside)
        self._known: dict[str, str] = {}

    def named_by(self, text: str) -> str:
        """The one name that the text means, OTHER if it clearly means none of them, or "" if unclear."""
        if text not in self._known:
            bare, ways = without_numbers(text), (self._find, self._recoded, self._aliased, self._other)
            found = filter(None, (way(bare) for way in ways))
            self._known[text] = next(found, "") if self.names and bare else ""
        return self._known[text]

    def mentioned_in(self, text: str) -> bool:
        """Whether the text holds one of the names, or several."""
        return self.named_by(text) in self.names or any(
            meaning(name) - WEAK and meaning(name) - WEAK <= meaning(text) for name in self.names
        )

    def _recoded(self, text: str) -> str:
        """By a class's code. Of two classes, "Negative" and "False" are 0; "Positive" and "True" are 1."""
        lists = [list(names) for names in self._classes]
        codes = {names.index(found) for names in lists if (found := Names(names)._find(text))}
        codes |= {int(word) for word in literal(text) if word.isdecimal() and not codes}
        if len(self.names) == 2 and not codes:
            codes = {_CODES[said]} if (said := class_named(text, "positive", "negative")) else set()
        meant = {self._find(names[code]) for code in codes for names in lists if code < len(names)}
        meant |= {self._find(str(code)) for code in codes}
        if len(self.names) == 2:
            meant |= {
                name for name in self.names if _CODES.get(class_named(name, "positive", "negative")) in codes
            }
        meant.discard("")
        return meant.pop() if len(meant) == 1 else ""

    def _aliased(self, text: str) -> str:
        meant = [name for name, pattern in self._aliases.items() if says(text, pattern)]
        return meant[0] if len(meant) == 1 and not self._other(text) else ""

    def _other(self, text: str) -> str:
        """A guide, or another of the names' own sort: "F1" beside precision and recall, or another depth."""
        said, known = meaning(text), [meaning(name) for name in self.names]
        every, common = frozenset().union(*known), frozenset.intersection(*known)
        sorts = [family for family in FAMILIES if all(words & family for words in known)]
        is_guide = "guide" in said - every
        is_relative = any(said & family and not said & family & every for family in sorts)
        numbered = all(any(map(str.isdecimal, words)) for words in known) and common - WEAK and common <= said
        numbers = set(filter(str.isdecimal, said))
        return OTHER if is_guide or is_relative or (numbered and numbers and not numbers & every) else ""

    def _find(self, text: str) -> str:
        if text in self.names:
            return text
        # In "Tree 2: depth 15", the 2 is not a depth.
        phrases = [
            name
            for name in self.names
            if (end := re.fullmatch(r"[a-z ]*?([a-z]+ \d+)", plain(name)))
            and says(text, end[1] + r"(?!\.\d)")
        ]
        if (
            len(phrases) == 1
            and len({plain(name).rpartition(" ")[0] for name in self.names}) == 1
            and not says(text, r"\d+ (and|vs|versus|against|or) \d+")
        ):
            return phrases[0]
        for read in (literal, meaning):
            known = {name: read(name) - (WEAK if read is meaning else set()) for name in self.names}
            common = frozenset.intersection(*known.values()) if len(known) > 1 else frozenset()
            vocabulary = frozenset().union(*known.values())
            said = {_completed(word, vocabulary) for word in read(text)}
            # A name that is all of another's, as "accuracy" is of "balanced accuracy", keeps its words.
            own: dict[str, frozenset[str]] = {
                name: words - common or (words if read is literal else frozenset())
                for name, words in known.items()
            }
            whole = [name for name, words in own.items() if words and words <= said]
            largest = [name for name in whole if all(known[other] <= known[name] for other in whole)]
            if len(largest) == 1:
                return largest[0]
            spare = (WEAK | read(self._beside)) - vocabulary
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
    """Whether the label means what the task calls this axis, and not what it calls the `other`."""
    if plain(label) == plain(wanted) or is_blank(label):
        return not is_blank(label)
    own, others = gist(wanted), gist(other)
    if len(plain(label)) == 1 and plain(label) not in "xy" and plain(label) == plain(wanted)[:1]:
        return True
    aside = meaning(wanted) - others - frozenset().union(*FAMILIES)
    for text in dict.fromkeys([head(label), label]):
        said = frozenset(_completed(word, own) for word in meaning(text))
        if any(said & family and own & family and not said & own & family for family in FAMILIES):
            return False
        if said & RATES & (others - own) and own & RATES:
            return False
        shared = said & (((own - others) or own) | aside)
        if shared - WEAK or (
            shared and any(words <= WEAK | {"train", "validation"} for words in (said, own))
        ):
            return True
    return False


def axis_faults(labels: abc.Sequence[str], wanted: abc.Sequence[str], letters: str = "xy") -> list[Fault]:
    """Only an axis that the task names needs a name."""
    sides = list(zip(labels, wanted, reversed(wanted), letters))
    crossed = all(names_axis(label, other, own) for label, own, other, _ in sides)
    faults = []
    for label, own, other, letter in sides:
        if is_blank(own) or names_axis(label, own, other):
            continue
        said, asked = gist(label), gist(own)
        if is_blank(label) or names_nothing(label):
            faults.append(Fault(f"Name the {letter} axis.", AXIS))
        elif crossed or _contradicts(said, asked, gist(other)):
            message = f"The {letter} axis is called {quoted(label)}, but that is not what it should show."
            faults.append(Fault(message, PART))
        elif asked != {"score"}:  # Where the task says no more than "score", any name will do.
            faults.append(unknown_words(label, f"on the {letter} axis"))
    return faults


def _contradicts(said: frozenset[str], asked: frozenset[str], other: frozenset[str]) -> bool:
    if asked == {"score"}:
        return bool(said & ({"fpr", "loss", "error"} | other - WEAK))
    return bool(asked & (RATES | {"threshold", "rows"}) and (said & QUANTITIES - asked or said == {"score"}))
