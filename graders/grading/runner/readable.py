"""Which paths a submission may read: Python and the system's programs, without the secrets inside them."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from graders.grading.runner.client import PACKAGE

_SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib "
    "/usr/share/fonts /usr/share/locale /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime "
    "/sys/devices/system/cpu /sys/fs/cgroup /dev/urandom /dev/zero"
)
_PYTHON = ("bin", "lib", "lib64", "pyvenv.cfg")
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


@dataclass(frozen=True)
class Readable:
    path: str
    names_only: bool = False  # A folder that imports must list, although a secret lies in it.


def readable_paths(secret_paths: Sequence[str]) -> Sequence[Readable]:
    # A course can hold its own virtual environment, so only secrets inside a readable folder matter.
    secrets = {Path(path).resolve() for path in secret_paths}
    return _readable(frozenset(s for s in secrets if any(s.is_relative_to(root) for root in _roots())))


@cache
def _roots() -> list[Path]:
    paths = [Path(path) for path in _SYSTEM.split()]
    paths += [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in _PYTHON]
    paths += [Path(path) for path in sys.path if Path(path).name in _LIBRARY_FOLDERS]
    return sorted({path.resolve() for path in paths if path.exists()})


@cache
def _readable(course_secrets: frozenset[Path]) -> list[Readable]:
    patterns = [
        f"{python}{folder}/{PACKAGE.name}" for python in ("python*/", "../") for folder in _LIBRARY_FOLDERS
    ]
    copies = {copy.resolve() for root in _roots() for pattern in patterns for copy in root.glob(pattern)}
    secrets = [PACKAGE, *copies, *course_secrets]
    return list(dict.fromkeys(entry for root in _roots() for entry in _around(root, secrets)))


def _around(path: Path, secrets: Sequence[Path]) -> Iterator[Readable]:
    """Landlock can only allow. To hide one folder, allow each of its siblings."""
    if path in secrets:
        return
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield Readable(str(path))
        return
    if all(secret.name == PACKAGE.name for secret in inside):
        yield Readable(str(path), names_only=True)
    for child in path.iterdir():
        if not child.is_symlink():  # A rule on a link would open its target.
            yield from _around(child, inside)
