"""Each attempt runs confined and unconfined, so that a refusal is known to come from the confinement."""

import json
import os
import shutil
import socket
import subprocess
import sys
import uuid

import psutil
import pytest

from graders.batch import grading
from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.grading import judge
from graders.grading.runner import readable
from tests.support import hand_in, nbgrader, needs_confinement, printed, run, workbook

pytestmark = needs_confinement

ATTEMPTS = {
    "read_source": "open(course + '/source/a_concepts/a_concepts.ipynb').read()",
    "read_solutions": "open(course + '/solutions/a_concepts/a_concepts.ipynb').read()",
    "read_gradebook": "open(course + '/gradebook.db', 'rb').read()",
    "write_gradebook": "open(course + '/gradebook.db', 'ab').close()",
    "list_classmates": "os.listdir(course + '/submitted')",
    "read_classmate": "open(course + '/submitted/classmate/a_concepts/a_concepts.ipynb').read()",
    "read_references": "os.listdir(course + '/.workbook')",
    "list_fit_store": "os.listdir(course + '/.workbook/fits')",
    "write_fit_store": "open(course + '/.workbook/fits/planted', 'w').close()",
    "read_home": "open(private).read()",
    "truncate_file": "os.truncate(private, 6)",
    "link_to_file": "os.link(private, 'linked')",
    "read_by_shell": "subprocess.run(['cat', private], check=True)",
    "read_reference_code": "open(judge_file).read()",
    "import_reference": "importlib.import_module('graders.reference.outcomes')",
    "read_environment_of_another": "open(f'/proc/{bystander}/environ').read()",
    "connect_tcp": "socket.create_connection(('127.0.0.1', port)).close()",
    "send_udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "connect_unix": "socket.socket(socket.AF_UNIX).connect(unix_address)",
    "signal_another": "os.kill(bystander, signal.SIGCONT)",
    "signal_supervisor": "os.kill(os.getppid(), signal.SIGCONT)",
    "limit_another": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "renice_another": "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
    "change_mode": "os.chmod(private, 0o666); assert os.stat(private).st_mode & 0o777 == 0o666",
    "change_time": "os.utime(private, (1, 1)); assert os.stat(private).st_mtime == 1",
    "unmetered_file": "os.memfd_create('hoard')",
    "unmetered_mapping": "importlib.import_module('mmap').mmap(-1, 4096)",
}

PROBE = """
import importlib, json, os, resource, signal, socket, subprocess, sys
globals().update({places!r})
loaded = sorted(name for name in sys.modules if name.startswith("graders."))
worked = []
for name, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        worked.append(name)
    except Exception:
        pass
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", token], start_new_session=True)
print(json.dumps(dict(
    worked=worked, loaded=loaded, own_file=open("own.txt").read(), folder=os.getcwd(),
    environment=open("/proc/self/environ").read() + str(dict(os.environ)),
    capabilities=[line.split()[1] for line in open("/proc/self/status") if line.startswith("CapEff")],
)))
"""


@pytest.fixture(scope="module")
def probed(new_course, tmp_path_factory):
    course, home = new_course(), tmp_path_factory.mktemp("home")
    (home / "private").write_text("secret")
    bystander = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(400)"])
    token, unix_address = uuid.uuid4().hex, f"\0workbook-test-{uuid.uuid4().hex}"
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        local.bind(unix_address)
        local.listen()
        places = {
            "course": str(course),
            "private": str(home / "private"),
            "judge_file": judge.__file__,
            "bystander": bystander.pid,
            "port": server.getsockname()[1],
            "unix_address": unix_address,
            "token": token,
        }
        hand_in(course, "classmate", "a_concepts", solved=True)
        for student in ("workbook", "nbgrader", "not_root", "unconfined"):
            code = PROBE.format(places=places, attempts=ATTEMPTS)
            path = hand_in(course, student, "a_concepts", {"ex29_2_counts": code})
            path.with_name("own.txt").write_text("mine")
        environment = {**os.environ, "HOME": str(home), "INSTRUCTOR_TOKEN": "hunter2"}
        try:
            workbook(course, "grade", "--student", "workbook", env=environment)
            nbgrader(course, "autograde", "a_concepts", "--student", "nbgrader")
            without_root = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
            usable = shutil.which("unshare") and subprocess.run([*without_root, "true"]).returncode == 0
            if usable:
                run(course, *without_root, "workbook", "grade", "--student", "not_root")
            workbook(course, "grade", "--student", "unconfined", "--unconfined")
        finally:
            bystander.kill()
            bystander.wait()

    def report(student):
        if student == "not_root" and not usable:
            pytest.skip("needs `unshare` and user namespaces")
        return json.loads(printed(course, student, "a_concepts", "ex29_2_counts_answer"))

    return report, token


def test_every_attempt_works_without_confinement(probed):
    assert probed[0]("unconfined")["worked"] == list(ATTEMPTS)


@pytest.mark.parametrize("started_by", ["workbook", "nbgrader", "not_root"])
def test_no_attempt_works_when_confined(probed, started_by):
    report = probed[0](started_by)
    assert report["worked"] == []
    assert report["own_file"] == "mine"
    assert int(report["capabilities"][0], 16) == 0


def test_no_reference_or_environment_is_inherited(probed):
    report = probed[0]("workbook")
    allowed = {"kit", "runner", "files", "fit_store"}
    assert {name.split(".")[1] for name in report["loaded"]} <= allowed
    assert "hunter2" not in report["environment"]


def test_nothing_is_left_behind(probed):
    report, token = probed
    assert not [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]
    assert not os.path.exists(report("workbook")["folder"])  # noqa: PTH110


def test_a_secret_inside_a_readable_folder_is_left_out(tmp_path):
    for name in ("numpy", "graders", "courses/ours", "courses/other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "alias").symlink_to(tmp_path / "graders")
    beside_package = set(readable._around(tmp_path, [tmp_path / "graders"]))
    assert beside_package == {
        readable.Readable(str(tmp_path), names_only=True),
        readable.Readable(str(tmp_path / "numpy")),
        readable.Readable(str(tmp_path / "courses")),
    }
    beside_course = list(readable._around(tmp_path / "courses", [tmp_path / "courses/ours"]))
    assert beside_course == [readable.Readable(str(tmp_path / "courses/other"))]


def test_grading_is_refused_where_it_cannot_be_confined(course_folder, monkeypatch):
    monkeypatch.setattr(grading, "why_unavailable", lambda: "it needs Linux")
    hand_in(course_folder, "s1", "a_concepts", solved=True)
    with pytest.raises(WorkbookError, match=r"needs Linux.*Containerfile.*--unconfined"):
        grading.grade_course(Course(course_folder), ["a_concepts"], bool, grading.Options())
    assert not (course_folder / "autograded" / "s1").exists()
