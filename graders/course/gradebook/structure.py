"""Keeps the gradebook's list of notebooks and cells in step with the source."""

import json
import sqlite3
import uuid
from collections.abc import Collection

from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.class_scores import zero_dropped_items
from graders.course.gradebook.retired import retire_mark
from graders.scheme.cells import Cell, Notebook, grade_id, nbgrader_info

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_FLAGS = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}
_NEW_ID = "lower(hex(randomblob(16)))"


def row_id(db: sqlite3.Connection, table: str, key: dict[str, str], **rest: object) -> str:
    """The id of the row with this key, which is added if it is not there."""
    where = " AND ".join(f"{column} = :{column}" for column in key)
    if row := db.execute(f"SELECT id FROM {table} WHERE {where}", key).fetchone():
        return str(row["id"])
    values = {"id": uuid.uuid4().hex, **key, **rest}
    db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)
    return str(values["id"])


def record_structure(book: Book, course: Course, assignment: str, name: str, notebook: Notebook) -> None:
    with book.transaction() as db:
        row_id(db, "course", {"id": course.course_id})
        assignment_id = row_id(db, "assignment", {"name": assignment}, course_id=course.course_id)
        kernelspec = json.dumps(notebook["metadata"].get("kernelspec", {}))
        notebook_id = row_id(
            db, "notebook", {"name": name, "assignment_id": assignment_id}, kernelspec=kernelspec
        )
        cells = [cell for cell in notebook["cells"] if grade_id(cell)]
        _record_scored_cells(db, notebook_id, cells)
        _record_sources(db, notebook_id, cells)
        add_missing_rows(db, "notebook_id", notebook_id)
        zero_dropped_items(db, assignment)


def remove_other_notebooks(book: Book, assignment: str, kept: Collection[str]) -> None:
    """Forget notebooks that the assignment no longer has. One that holds marks is refused."""
    with book.transaction() as db:
        rows = db.execute(
            """SELECT notebook.id, notebook.name,
                EXISTS (SELECT 1 FROM submitted_notebook WHERE notebook_id = notebook.id) AS graded
            FROM notebook JOIN assignment ON assignment.id = assignment_id WHERE assignment.name = ?""",
            [assignment],
        ).fetchall()
        for row in (row for row in rows if row["name"] not in kept):
            if row["graded"]:
                raise WorkbookError(
                    f"{assignment} has marks for {row['name']}.ipynb, so source/{assignment} must keep it."
                )
            _record_scored_cells(db, row["id"], [])
            _record_sources(db, row["id"], [])
            db.execute("DELETE FROM notebook WHERE id = ?", [row["id"]])


def add_missing_rows(db: sqlite3.Connection, column: str, value: str) -> None:
    """Give these submitted notebooks the grade and comment rows that nbgrader expects for each cell."""
    for table, skipped_type, extra_column, extra_value in (
        ("grade", "SolutionCell", "needs_manual_grade", "1"),
        ("comment", "GradeCell", "auto_comment", "NULL"),
    ):
        db.execute(
            f"""INSERT INTO {table} (id, notebook_id, cell_id, {extra_column})
            SELECT {_NEW_ID}, handed.id, cell.id, {extra_value} FROM submitted_notebook AS handed
            JOIN base_cell AS cell ON cell.notebook_id = handed.notebook_id AND cell.type != ?
            WHERE handed.{column} = ? AND NOT EXISTS
                (SELECT 1 FROM {table} WHERE notebook_id = handed.id AND cell_id = cell.id)""",
            [skipped_type, value],
        )


def _record_scored_cells(db: sqlite3.Connection, notebook_id: str, cells: list[Cell]) -> None:
    wanted = {
        (grade_id(cell), kind): cell
        for cell in cells
        for kind, flag in _FLAGS.items()
        if nbgrader_info(cell).get(flag)
    }
    rows = db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook_id]).fetchall()
    removed = [row for row in rows if (row["name"], row["type"]) not in wanted]
    for row in removed:
        for grade in db.execute("SELECT id FROM grade WHERE cell_id = ?", [row["id"]]).fetchall():
            retire_mark(db, grade["id"])
            db.execute("DELETE FROM workbook_verdict WHERE grade_id = ?", [grade["id"]])
    for row in removed:
        for table in ("grade", "comment"):
            db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [row["id"]])
        for table in (_TABLES[row["type"]], "base_cell"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", [row["id"]])
    for (name, kind), cell in wanted.items():
        cell_id = row_id(db, "base_cell", {"name": name, "notebook_id": notebook_id, "type": kind})
        if kind == "SolutionCell":
            db.execute("INSERT OR IGNORE INTO solution_cells (id) VALUES (?)", [cell_id])
        else:
            db.execute(
                f"INSERT OR REPLACE INTO {_TABLES[kind]} (id, max_score, cell_type) VALUES (?, ?, ?)",
                [cell_id, float(nbgrader_info(cell)["points"]), cell["cell_type"]],
            )


def _record_sources(db: sqlite3.Connection, notebook_id: str, cells: list[Cell]) -> None:
    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook_id])
    for cell in cells:
        info = nbgrader_info(cell)
        row_id(
            db,
            "source_cell",
            {"name": grade_id(cell), "notebook_id": notebook_id},
            cell_type=cell["cell_type"],
            locked=not info.get("solution") and bool(info.get("grade") or info.get("locked")),
            source=cell["source"],
            checksum=info.get("checksum"),
        )
