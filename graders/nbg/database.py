"""Makes a course's gradebook."""

import os
import sys
import tempfile
from pathlib import Path

from graders.common.files import write_atomically
from graders.course.folder import Course
from graders.course.gradebook.backups import refuse_if_lost


def ensure_gradebook(course: Course) -> None:
    if not course.gradebook.exists():
        refuse_if_lost(course)
        create_gradebook(course)


def create_gradebook(course: Course) -> None:
    from nbgrader.api import Gradebook  # It takes seconds to import.

    # nbgrader starts `alembic` by name, which fails in an environment that has not been activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    # It takes the path as a URL, so a course's own, which may hold ? or %, must not reach it.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "gradebook.db")
        Gradebook(f"sqlite:///{draft}", course.course_id).close()
        if not course.gradebook.exists():
            write_atomically(course.gradebook, draft.read_bytes())
