import os
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from graders.grading.runner.confine import why_unavailable
from tests.support import configure, workbook

REPOSITORY = Path(__file__).parent.parent

os.environ["MPLBACKEND"] = "Agg"
# nbgrader starts `alembic` and kernels by name.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the shared material in ../shared")
    return folder


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Call it for a fresh copy of a course made by `workbook init --housing synthetic`."""
    base = tmp_path_factory.getbasetemp()
    # Parallel test processes share the parent folder, so only one of them makes the course.
    original = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "original-course"
    with FileLock(original.with_suffix(".lock")):
        if not (original / "release").exists():
            workbook(base, "init", original, "--housing", "synthetic")
            if why_unavailable():
                configure(original, "c.Workbook.unconfined = True")

    def make():
        folder = tmp_path_factory.mktemp("course")
        fits = Path(".workbook", "fits")
        shutil.copytree(original, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(fits.name))
        shutil.copytree(original / fits, folder / fits, copy_function=os.link)
        return folder

    return make


@pytest.fixture
def course_folder(new_course):
    return new_course()
