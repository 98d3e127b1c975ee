"""Makes a course folder. Whatever is already there is kept."""

from importlib.resources import files
from pathlib import Path

from traitlets.config.loader import Config

from graders.authoring.notebook import dumps
from graders.common.errors import WorkbookError
from graders.common.files import write_atomically
from graders.course.folder import CONFIG_FILE, Course
from graders.exercises import assignment_names, build_source, provide_housing
from graders.library.shared.housing import read_housing

SYNTHETIC = "synthetic"


def found_course(root: Path, housing: str | None) -> Course:
    """`housing` is a file, "synthetic", or None for the download."""
    kind = SYNTHETIC if housing == SYNTHETIC else "california"
    is_new = not (root / CONFIG_FILE).exists()
    course = Course(root, Config({"Workbook": {"housing": kind}})) if is_new else Course(root)
    if not is_new and "Workbook" not in course.config:
        raise WorkbookError(f"{root} is already an nbgrader course. Give `workbook init` a new folder.")
    if housing is not None and course.options.housing != kind:
        raise WorkbookError(
            f"This course uses the {course.options.housing} housing data, and its notebook says so. "
            "To use other data, make a new course."
        )
    file = None if housing is None or housing == SYNTHETIC else Path(housing)
    if not course.housing.exists():
        provide_housing(course, file)
    elif file and read_housing(file) != read_housing(course.housing):
        raise WorkbookError(f"This course already has other housing data, in {course.housing}.")

    templates = files("graders.cli") / "templates"
    config = (templates / CONFIG_FILE).read_text().replace('housing = "california"', f'housing = "{kind}"')
    for name, text in ((CONFIG_FILE, config), (".gitignore", (templates / "gitignore").read_text())):
        if not (root / name).exists():
            write_atomically(root / name, text)
    course = Course(root)
    for assignment in assignment_names():
        path = course.source / assignment / f"{assignment}.ipynb"
        if not path.exists():
            write_atomically(path, dumps(build_source(course, assignment)))
    course.submitted.mkdir(exist_ok=True)
    return course
