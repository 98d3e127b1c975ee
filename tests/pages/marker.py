"""A TA who uses the marking page's API."""

import json
from urllib.parse import quote

from tests.pages.classroom import WHY
from tests.support import marks_of


class Marker:
    """One TA at one question, through the API."""

    def __init__(self, server, folder, name="ta_one", item=WHY, assignment="a_concepts"):
        self.server, self.folder, self.name = server, folder, name
        self.question = {"assignment": assignment, "notebook": assignment, "item": item, "tab": name}

    def ask(self, action, status=200, **body):
        headers = {"X-Marker": quote(self.name)}
        got, content = self.server.fetch(f"workbook/api/{action}", self.question | body, **headers)
        assert got == status, content
        return json.loads(content)

    def mark_of(self, student):
        return marks_of(self.folder, student, self.question["assignment"])[self.question["item"]]

    def open(self, student):
        return self.ask("open", id=self.mark_of(student).grade_id)["answer"]

    def save(self, *answers, status=200, **decision):
        seen = [self.open(answer) if isinstance(answer, str) else answer for answer in answers]
        body = {"answers": seen, "comment": "", "rubric": self.ask("rubric")["version"]} | decision
        return self.ask("save", status, **body)

    def change_rubric(self, change):
        rubric = self.ask("rubric")
        change(rubric["lines"])
        body = {"lines": rubric["lines"], "rubric": rubric["version"]}
        impact = self.ask("impact", **body)
        self.ask("rescore", **body, agreed=impact)
        return impact["holders"], impact["up"], impact["down"]
