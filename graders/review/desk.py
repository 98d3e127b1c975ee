"""What one marker can do to one question. Each public method answers one request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from graders.common.errors import WorkbookError
from graders.common.results import Status
from graders.course.gradebook.book import Book
from graders.course.gradebook.leases import Leases
from graders.course.gradebook.marking import Ledger, Question, Standing
from graders.course.gradebook.penalties import apply_penalties
from graders.course.gradebook.progress import points_of, waiting_among
from graders.feedback import markup
from graders.feedback.paper import paper_of
from graders.review import forms
from graders.review.office import Office
from graders.review.similar import MOST_COMPARED, arrange, differences
from graders.review.views import Json, Views

MOST_IN_GROUP = 40  # As many as a person will really read at once.
MOST_COMMENTS = 200


@dataclass(frozen=True)
class Marker:
    name: str
    tab: str
    show_names: bool


@dataclass(frozen=True)
class _Taken:
    standings: list[Standing]
    done: list[str]  # Candidates that turned out to be marked.
    held: dict[str, str]  # Who has which of the others open.


class Desk:
    ACTIONS = ("question", "next", "open", "group", "hold", "save", "undo", "rubric", "impact", "rescore")

    def __init__(self, office: Office, book: Book, marker: Marker, question: Question) -> None:
        self.office, self.course, self.book, self.marker = office, office.course, book, marker
        out_of = points_of(book, question)
        if out_of is None:
            raise WorkbookError(f"The gradebook has no item {question}.")
        hosts = paper_of(self.course, question.assignment, question.notebook).comment_cells.get(question.item)
        self.ledger = Ledger(book, question, out_of, hosts[-1] if hosts else "")
        self.leases = Leases(book, marker.tab, marker.name)
        self.views = Views(self.course, book, marker.show_names)

    def question(self, body: Json) -> Json:
        """Every answer in the order of marking: prose by similarity, the rest by diagnosis."""
        # By id, which is random: the order must not give away names.
        standings = sorted(self.ledger.standings(), key=lambda standing: standing.mark.grade_id)
        if not standings:
            raise WorkbookError("Nobody has been graded on this item yet.")
        brief = self.views.brief(self.ledger.question, [standing.mark for standing in standings])
        if brief["written"]:
            order = arrange([standing.mark.answer for standing in standings])
            groups = [[self.views.summary(standings[index]) for index in group] for group in order]
        else:
            groups = [
                [{**self.views.summary(one), "automatic": self.views.automatic(one.mark)} for one in group]
                for group in _by_diagnosis(standings)
            ]
        used = Counter(standing.decision.comment for standing in standings if standing.decision.comment)
        comments = [comment for comment, _ in used.most_common(MOST_COMMENTS)]
        return {**brief, "rubric": self.views.rubric(self.ledger), "groups": groups, "comments": comments}

    def next(self, body: Json) -> Json:
        """The first of the candidates that still awaits a person, and that nobody else has open."""
        with self.book.transaction():
            taken = self._take(forms.ids(body, "ids"), most=1)
        return self._hand_out(taken)

    def open(self, body: Json) -> Json:
        standing = self.ledger.standing(forms.text(body, "id"))
        held = self.hold({"ids": [standing.mark.grade_id]})
        return {"answer": self.views.answer(self.ledger, standing), **held}

    def group(self, body: Json) -> Json:
        """Those of the candidates that are free, each set against the answer on screen."""
        first = self.ledger.standing(forms.text(body, "id")).mark
        with self.book.transaction():
            taken = self._take(forms.ids(body, "ids"), MOST_IN_GROUP - 1, keeping=[first.grade_id])
        members = []
        for standing in taken.standings:
            member, text = self.views.answer(self.ledger, standing), standing.mark.answer
            # Comparing words would hide a picture, code, or a further cell.
            plain = member["work_html"] == markup.student_cell(text)
            if plain and max(len(text), len(first.answer)) <= MOST_COMPARED:
                member["differences_html"] = differences(first.answer, text)
            members.append(member)
        return {"members": members, "done": taken.done}

    def hold(self, body: Json) -> Json:
        with self.book.transaction():
            self.leases.hold(forms.ids(body, "ids"))
        return {"held": self.leases.of_others()}

    def save(self, body: Json) -> Json:
        seen, decision = forms.answers_seen(body), forms.decision(body)
        following = forms.ids(body, "ids") if "ids" in body else []
        with self.book.transaction():
            saved = self.ledger.save(self.marker.name, seen, decision, forms.text(body, "rubric"))
            self._settle_penalties(saved)
            # The next answer comes with the reply, which spares the marker a second wait.
            taken = self._take(following, most=1) if following else None
        return {**self._announce(saved), "next": taken and self._hand_out(taken)}

    def undo(self, body: Json) -> Json:
        with self.book.transaction():
            step = self.ledger.last_step(self.marker.name)
            if step is None:
                raise WorkbookError("You have nothing to undo on this question.")
            restored = self.ledger.undo(self.marker.name, step)
            self._settle_penalties(restored or [])
        if restored is None:
            raise WorkbookError("Your last change was not undone: it has been changed again since.")
        return {**self._announce(restored), "action": step["action"]}

    def rubric(self, body: Json) -> Json:
        return self.views.rubric(self.ledger)

    def impact(self, body: Json) -> Json:
        rubric = forms.rubric(body, self.ledger.rubric())
        return asdict(self.ledger.impact(rubric, forms.text(body, "rubric")))

    def rescore(self, body: Json) -> Json:
        with self.book.transaction():
            rubric, version = forms.rubric(body, self.ledger.rubric()), forms.text(body, "rubric")
            rescored = self.ledger.change_rubric(self.marker.name, rubric, version, forms.impact(body))
            self._settle_penalties(rescored)
        return self._announce(rescored)

    def _take(self, candidates: list[str], most: int, keeping: Sequence[str] = ()) -> _Taken:
        """Lease free candidates, inside a transaction."""
        waiting, held = waiting_among(self.book, candidates), self.leases.of_others()
        free = [one for one in candidates if one in waiting and one not in held][:most]
        self.leases.hold([*keeping, *free])
        done = [one for one in candidates if one not in waiting]
        return _Taken([self.ledger.standing(one) for one in free], done, held)

    def _hand_out(self, taken: _Taken) -> Json:
        answer = self.views.answer(self.ledger, taken.standings[0]) if taken.standings else None
        return {"answer": answer, "done": taken.done, "held": taken.held}

    def _settle_penalties(self, changed: list[Standing]) -> None:
        for standing in changed:
            apply_penalties(self.course, self.book, standing.mark.assignment, standing.mark.student)

    def _announce(self, changed: list[Standing]) -> Json:
        students = [standing.mark.student for standing in changed]
        now = self.ledger.standings(students[0] if len(students) == 1 else None)
        self.office.renew_feedback(self.ledger.question.assignment, students)
        return {"answers": [self.views.standing(one) for one in now if one.mark.student in students]}


def _by_diagnosis(standings: list[Standing]) -> list[list[Standing]]:
    """What needs a person first, then the commonest mistakes, then full marks and blanks."""
    groups: dict[tuple[Status, tuple[str, ...]], list[Standing]] = {}
    for standing in standings:
        verdict = standing.mark.verdict
        groups.setdefault((verdict.status, verdict.diagnoses), []).append(standing)
    places = {Status.NEEDS_REVIEW: 0, Status.CORRECT: 2, Status.UNANSWERED: 3}
    return [groups[key] for key in sorted(groups, key=lambda key: (places.get(key[0], 1), -len(groups[key])))]
