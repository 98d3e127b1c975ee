import pytest

from graders.course.folder import CONFIG_FILE, Course
from tests.kit.kernels import Kernel


@pytest.fixture
def bare_course(tmp_path):
    (tmp_path / CONFIG_FILE).write_text("c = get_config()\n")
    return Course(tmp_path)


@pytest.fixture(scope="package")
def lone_kernel(tmp_path_factory):
    """A student's machine: an empty folder, and no `graders`."""
    with Kernel(tmp_path_factory.mktemp("laptop")) as kernel:
        kernel.run("import sys; sys.modules['graders'] = None")
        assert kernel.run("import graders.kit").error.startswith("ModuleNotFoundError")
        yield kernel


@pytest.fixture(scope="package")
def full_kernel(tmp_path_factory):
    with Kernel(tmp_path_factory.mktemp("desk")) as kernel:
        yield kernel
