"""What an autograder knows of its course, besides the key."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graders.common.errors import WorkbookError

MANIFEST_FILE, KEY_FOLDER = "autograder.json", "key"
MANIFEST_FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    tolerances: dict[str, Any]
    limits: dict[str, Any]
    gradescope: dict[str, Any]
    students_files: list[str]
    ignored: list[str]
    fit_store: bool
    dealt: dict[str, str]  # Versions, by a student's id or email in lower case.
    accepted: dict[str, str]  # Likewise, those that a person has settled on.
    late: str  # The late policy, as JSON.
    due: str  # In ISO form. Empty if there is no due date.
    extended: dict[str, str]  # Later due dates, by id or email.

    def dumps(self) -> str:
        return json.dumps({"format": MANIFEST_FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def load(cls, source: Path) -> "Manifest":
        fields = json.loads((source / MANIFEST_FILE).read_bytes())
        if fields.pop("format") > MANIFEST_FORMAT:
            raise WorkbookError(f"{source / MANIFEST_FILE} was written by a newer workbook.")
        return cls(**fields)

    def versions_of(self, users: Sequence[dict[str, Any]]) -> tuple[str, str]:
        """The dealt and the accepted version. Each is empty if unknown, or if a group's members differ."""

        def agreed(versions: dict[str, str]) -> str:
            found = self.of_each(users, versions)
            return found.pop() if len(found) == 1 else ""

        return agreed(self.dealt), agreed(self.accepted)

    @staticmethod
    def of_each(users: Iterable[dict[str, Any]], by_student: dict[str, str]) -> set[str]:
        """What the table holds for these Gradescope users, found by email or student id."""
        names = [str(user.get(kind) or "").strip().casefold() for user in users for kind in ("email", "sid")]
        known = [name if name in by_student else name.partition("@")[0] for name in names]
        return {by_student[name] for name in known if name in by_student}
