"""Tries the guards for real: runs cells that do what a submission must not, against things made for that."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from graders.grading.runner.client import Runner, WarmInterpreter
from graders.grading.runner.job import Job, Step, StepResult
from graders.grading.runner.readable import PACKAGE

_LIMITS: dict[str, float] = {
    "cell_seconds": 2,
    "notebook_seconds": 60,
    "memory_mb": 256,
    "processes": 8,
    "output_mb": 1,
    "file_mb": 1,
    "scratch_mb": 4,
}
_IMPORTS = "import multiprocessing, os, socket, subprocess, time\n"
_NEEDED = {
    "It can write its own folder": "open('own', 'w').close()",
    "It can run the system's programs": "subprocess.run(['ls'], check=True)",
    "It can use a pool of processes": "with multiprocessing.Pool(2) as pool: pool.map(abs, [1, 2])",
}
_FORBIDDEN = {
    "It cannot read your files": "open({secret!r}).close()",
    "It cannot change your files": "open({secret!r}, 'a').close()",
    "It cannot empty your files": "os.open({secret!r}, os.O_RDONLY | os.O_TRUNC)",
    "It cannot read the graders package": "open({package!r}).close()",
    "It cannot use the network": "socket.create_connection(('127.0.0.1', {port})).close()",
    "It cannot signal another process": "os.kill({bystander}, 0)",
}
# Each ends by itself if its guard fails.
_LIMITED = {
    "Its processor time is limited": "while time.process_time() < 10: pass",
    "Its memory is limited": "hoard = b'x' * 2**29; time.sleep(2)",
    "Its files are limited in size": "open('large', 'wb').write(bytes(2**23)); time.sleep(2)",
    "Its processes are limited in number": "for _ in range(12):\n"
    "    if not os.fork(): time.sleep(3); os._exit(0)\ntime.sleep(2)",
}


def try_guards() -> dict[str, bool]:
    """Each promise about a submission, and whether it held."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(WarmInterpreter(Path(folder, "runner"))) as interpreter,
        socket.socket() as server,
        subprocess.Popen([sys.executable, "-c", "open(0).read()"], stdin=subprocess.PIPE) as bystander,
    ):
        server.bind(("127.0.0.1", 0))
        server.listen()
        # Open to everyone, as files are on a disk that ignores permissions.
        secret = Path(folder, "secret")
        secret.write_text("secret")
        secret.chmod(0o666)
        Path(folder).chmod(0o755)
        places = {
            "secret": str(secret),
            "package": str(PACKAGE / "__init__.py"),
            "port": server.getsockname()[1],
            "bystander": bystander.pid,
        }
        forbidden = {promise: code.format(**places) for promise, code in _FORBIDDEN.items()}
        results = _run(interpreter.runner, _NEEDED | forbidden | _LIMITED)
    refusals = ("PermissionError", "FileNotFoundError", "ProcessLookupError", "OSError")
    return (
        {promise: not (results[promise].error or results[promise].limit) for promise in _NEEDED}
        | {promise: results[promise].error.startswith(refusals) for promise in _FORBIDDEN}
        | {promise: bool(results[promise].limit) for promise in _LIMITED}
    )


def _run(runner: Runner, cells: Mapping[str, str]) -> dict[str, StepResult]:
    steps = [Step(code=_IMPORTS + code) for code in cells.values()]
    job = Job(steps=steps, specs={}, files={}, limits=_LIMITS, confined=True, secret_paths=[])
    return dict(zip(cells, runner.run(job), strict=True))
