"""The one folder that a submission can write."""

import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from graders.grading.runner.job import RunnerFailed

_MOST_FILES = 20_000
_LEAST_FREE_BYTES = 16 * 2**20


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="workbook-")).resolve()
    try:
        yield folder
    finally:
        try:
            shutil.rmtree(folder)
        except (OSError, RecursionError):
            # Folders that are nested too deep for Python, or were made with no permissions.
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=False, capture_output=True)
            subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
    # On a full disk an honest `savefig` fails, and that must not become the student's mark.
    if shutil.disk_usage(folder.parent).free < _LEAST_FREE_BYTES:
        raise RunnerFailed(f"the disk that holds {folder.parent} is full")


def disk_used(folder: Path, pids: Iterable[int]) -> float:
    """Bytes in the folder and in deleted files that are still open. Infinite if it cannot be counted."""
    total, count, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            for entry in os.scandir(waiting.pop()):
                count += 1
                if count > _MOST_FILES:
                    return math.inf
                with suppress(FileNotFoundError):
                    total += entry.stat().st_size
                    if entry.is_dir():
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    deleted = {}
    for pid in pids:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        deleted[status.st_ino] = status.st_size
    return total + sum(deleted.values())
