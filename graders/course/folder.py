"""A course folder: where things lie, and its settings."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from traitlets import TraitError
from traitlets.config.loader import Config, PyFileConfigLoader

from graders.common.errors import WorkbookError
from graders.common.settings import Limits, Settings, Tolerances, Workbook

CONFIG_FILE = "nbgrader_config.py"
HOUSING_FILE = "housing.csv"
HOUSING_ASSIGNMENT = "b_applied"

Section = TypeVar("Section", bound=Settings)


class Course:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        self.config = _load_config(self.root) if config is None else config
        self.tolerances = self.section(Tolerances)
        self.limits = self.section(Limits)
        self.options = self.section(Workbook)

        folders = self.config.CourseDirectory
        self.course_id: str = folders.get("course_id", "") or "default_course"
        self.source: Path = self.root / folders.get("source_directory", "source")
        self.release: Path = self.root / folders.get("release_directory", "release")
        self.solutions: Path = self.root / folders.get("solution_directory", "solutions")
        self.submitted: Path = self.root / folders.get("submitted_directory", "submitted")
        self.autograded: Path = self.root / folders.get("autograded_directory", "autograded")
        self.feedback: Path = self.root / folders.get("feedback_directory", "feedback")
        self.cache = self.root / ".workbook"
        self.fits = self.cache / "fits"
        self.references = self.cache / "references"
        self.gradebook = self.root / _sqlite_path(folders.get("db_url", "sqlite:///gradebook.db"))
        if isinstance(self.options.publish_solutions, list):
            self.assignments(self.options.publish_solutions)

    def section(self, kind: type[Section]) -> Section:
        try:
            return kind(config=self.config)
        except TraitError as error:
            raise WorkbookError(f"{CONFIG_FILE} has a bad setting. {error}") from error

    @property
    def housing(self) -> Path:
        """The file that students were given, or will be."""
        released = self.release / HOUSING_ASSIGNMENT / HOUSING_FILE
        return released if released.exists() else self.source / HOUSING_ASSIGNMENT / HOUSING_FILE

    def assignments(self, chosen: Iterable[str] = ()) -> list[str]:
        """The chosen assignments, checked; all of them when none is chosen."""
        known = sorted({path.parent.name for path in self.source.glob("[!.]*/*.ipynb")})
        names = list(dict.fromkeys(Path(name).name for name in chosen))
        for name in names:
            if name not in known:
                raise WorkbookError(f"There is no assignment {name!r}. Choose from: {', '.join(known)}.")
        return names or known

    def notebooks(self, assignment: str) -> list[str]:
        return sorted(path.stem for path in (self.source / assignment).glob("[!.]*.ipynb"))


def _load_config(root: Path) -> Config:
    if not (root / CONFIG_FILE).is_file():
        raise WorkbookError(
            f"{root} is not a course folder: it has no {CONFIG_FILE}. "
            "Change to your course, or make one with `workbook init DIR`."
        )
    try:
        config: Config = PyFileConfigLoader(CONFIG_FILE, path=str(root)).load_config()
    except Exception as error:
        raise WorkbookError(f"{CONFIG_FILE} could not be run: {type(error).__name__}: {error}") from error
    return config


def _sqlite_path(url: str) -> str:
    if not url.startswith("sqlite:///"):
        raise WorkbookError("The workbook needs an SQLite gradebook. Remove c.CourseDirectory.db_url.")
    return url.removeprefix("sqlite:///")
