import pytest

from graders.course.folder import Course
from tests.marking.classroom import Classroom
from tests.shipped import copy_slow_results, provide_housing


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classroom")
    (folder / "nbgrader_config.py").write_text('c = get_config()\nc.Workbook.housing = "synthetic"\n')
    course = Course(folder)
    provide_housing(course, None)
    copy_slow_results(course.cache)
    return Classroom(course)
