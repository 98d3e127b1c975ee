import pytest

from graders.course.folder import Course
from tests.repair.damage import ASSIGNMENT, student_notebook


@pytest.fixture(scope="package")
def folder(new_course):
    return new_course()


@pytest.fixture(scope="package")
def master(folder):
    return Course(folder).key(ASSIGNMENT).first.notebooks[ASSIGNMENT].master


@pytest.fixture
def notebook(folder):
    return student_notebook(folder)
