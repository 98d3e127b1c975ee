"""Marks as the page shows them. A key that ends in `_html` is safe markup; all else is plain text."""

from dataclasses import asdict
from functools import cached_property
from itertools import groupby
from typing import Any

from graders.common.results import Kind, Status
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.marking import Ledger, Question, Standing
from graders.course.gradebook.progress import Progress, progress, undecided
from graders.course.marks import Mark
from graders.feedback import markup
from graders.feedback.paper import paper_of
from graders.feedback.work import Work

Json = dict[str, Any]
MOST_UNDECIDED = 2000


class Views:
    def __init__(self, course: Course, book: Book, show_names: bool) -> None:
        self.course, self.book, self.show_names = course, book, show_names

    def overview(self) -> Json:
        counted = progress(self.book)
        marks = [
            mark for one in undecided(self.book, MOST_UNDECIDED) for mark in self.book.marks(grade_id=one)
        ]
        marks.sort(key=lambda mark: (mark.assignment, mark.verdict.message, mark.item))
        return {
            "course": self.course.root.name,
            "questions": [self._progress(entry) for entry in counted],
            "undecided": [
                {
                    "assignment": assignment,
                    "message_html": markup.message(message),
                    "answers": [
                        {"id": mark.grade_id, "label": self.label(mark), **asdict(Question.of(mark))}
                        for mark in alike
                    ],
                }
                for (assignment, message), alike in groupby(
                    marks, lambda m: (m.assignment, m.verdict.message)
                )
            ],
        }

    def brief(self, question: Question, marks: list[Mark]) -> Json:
        """What is the same for every answer to a question."""
        paper = paper_of(self.course, question.assignment, question.notebook)
        slot = paper.key.get(question.item)
        kind = slot.kind if slot else marks[0].kind
        item = paper.keyed.items.get(question.item) if kind is Kind.AUTO else None
        solution = slot.solution if slot else ""
        prose = kind is Kind.WRITTEN and question.item not in paper.coded
        return {
            **asdict(question),
            "title": paper.title(question.item),
            "written": kind is Kind.WRITTEN,
            "plot": bool(item and "plot" in item.spec()),
            "task_html": markup.course_text(slot.task if slot else ""),
            "solution_html": solution and (markup.course_text if prose else markup.code)(solution),
            "explanation_html": markup.course_text(slot.explanation if slot else ""),
            "expected": next((mark.verdict.expected for mark in marks if mark.verdict.expected), ""),
        }

    def rubric(self, ledger: Ledger) -> Json:
        rubric, (who, at) = ledger.rubric(), ledger.rubric_editor()
        lines = [{**asdict(line), "text_html": markup.message(line.text)} for line in rubric.lines]
        return {"lines": lines, "out_of": rubric.out_of, "version": rubric.version, "who": who, "at": at}

    def summary(self, standing: Standing) -> Json:
        """Enough to list an answer."""
        mark = standing.mark
        return {
            "id": mark.grade_id,
            "label": self.label(mark),
            "score": mark.score,
            "status": mark.status,
            "by_hand": mark.manual_score is not None,
            "blank": mark.verdict.status is Status.UNANSWERED,
            "outdated": standing.outdated,
            "who": standing.who,
        }

    def automatic(self, mark: Mark) -> Json:
        verdict = mark.verdict
        return {
            "status": verdict.status,
            "score": mark.auto_score,
            "diagnosis": "; ".join(verdict.diagnoses),
            "message_html": markup.message(verdict.message),
            "values": mark.answer[:1000] if mark.kind is not Kind.WRITTEN else "",
            "figures": len(verdict.figures),
        }

    def standing(self, standing: Standing) -> Json:
        """Enough to save over an answer, or to show what stands in the way."""
        return {
            **self.summary(standing),
            "digest": standing.mark.answer_digest,
            "version": standing.version,
            "decision": asdict(standing.decision),
            "at": standing.at,
        }

    def answer(self, ledger: Ledger, standing: Standing) -> Json:
        mark = standing.mark
        paper = paper_of(self.course, mark.assignment, mark.notebook)
        work = Work(self.course, paper, mark.student, mark.assignment, mark.notebook)
        exercise = paper.exercise(mark.item)
        related = [
            other
            for other in self.book.marks(mark.assignment, student=mark.student)
            if exercise
            and other.kind is Kind.AUTO
            and other.item != mark.item
            and other.notebook == mark.notebook
            and paper.exercise(other.item) == exercise
        ]
        return {
            **self.standing(standing),
            "work_html": work.html(mark),
            "notebook_html": "" if exercise else work.everything(),
            "extra_credit": mark.extra_credit,
            "automatic": self.automatic(mark),
            "history": ledger.history(mark),
            "related": [
                {
                    **self.automatic(other),
                    "item": other.item,
                    "status": other.status,
                    "plots": work.plots(other),
                }
                for other in related
            ],
        }

    def label(self, mark: Mark) -> str:
        return self._names[mark.student] if self.show_names else f"Answer {mark.grade_id[:5]}"

    @cached_property
    def _names(self) -> dict[str, str]:
        full = {one.id: f"{one.first_name} {one.last_name}".strip() for one in self.book.students()}
        return {student: f"{name} ({student})" if name else student for student, name in full.items()}

    def _progress(self, entry: Progress) -> Json:
        question = entry.question
        paper = paper_of(self.course, question.assignment, question.notebook)
        slot = paper.key.get(question.item)
        counts = asdict(entry)
        marked = Ledger(self.book, question, entry.out_of, "").standings() if counts.pop("repriced") else []
        return {
            **counts.pop("question"),
            **counts,
            "title": paper.title(question.item),
            "written": bool(slot and slot.kind is Kind.WRITTEN),
            "outdated": sum(standing.outdated for standing in marked),
        }
