import pytest

from graders.course.folder import Course
from graders.exercises import provide_housing
from tests.marking.classroom import Classroom


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classroom")
    (folder / "nbgrader_config.py").write_text('c = get_config()\nc.Workbook.housing = "synthetic"\n')
    course = Course(folder)
    provide_housing(course, None)
    return Classroom(course)
