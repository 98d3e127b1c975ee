"""How to start a fresh Python with a clean environment and none of the caller's reference code."""

import os
import subprocess
import sys
from pathlib import Path

from graders.grading.runner.readable import PACKAGE, libraries

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Where scratch folders go, where some installations find their shared libraries, and what Windows needs.
_INHERITED = ("TMPDIR", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "TEMP", "USERPROFILE")
_START = """
import sys
home, *libraries = sys.argv[1:]
sys.path.insert(0, home)
import graders
sys.path = sys.path[1:] + [path for path in libraries if path not in sys.path[1:]]
from graders.grading.runner.{module} import {function}
{function}(*{arguments!r})
"""


def command_for(module: str, function: str, *arguments: int | str) -> list[str]:
    """The command that calls a function in one of the runner's modules."""
    code = _START.format(module=module, function=function, arguments=arguments)
    return [sys.executable, "-P", "-c", code, str(PACKAGE.parent), *map(str, libraries())]


def run_module(module: str, function: str) -> subprocess.CompletedProcess[str]:
    """Call such a function in a fresh Python, which sees the same libraries as the warm interpreter does."""
    command = command_for(module, function)
    return subprocess.run(command, env=environment(), cwd="/", capture_output=True, text=True, check=False)


def environment(state: Path | None = None) -> dict[str, str]:
    """`state` is a folder in which libraries may keep their caches."""
    programs = [str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]
    variables = {
        **ONE_THREAD,
        "PATH": os.pathsep.join(programs),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "MALLOC_ARENA_MAX": "2",
        "LOKY_MAX_CPU_COUNT": "1",
        "MPLBACKEND": "Agg",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }
    if state:
        variables |= {"MPLCONFIGDIR": str(state / "matplotlib"), "IPYTHONDIR": str(state / "ipython")}
    return variables | {name: os.environ[name] for name in _INHERITED if name in os.environ}
