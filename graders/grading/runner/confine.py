"""Takes away a process's rights before it runs student code. This needs no root, and root gets no more."""

import ctypes
import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from graders.grading.runner import syscalls
from graders.grading.runner.job import Job, RunnerFailed
from graders.grading.runner.readable import readable_paths
from graders.grading.runner.transcript import MEGABYTE

_LEAST_LANDLOCK = 3  # The first that stops a readable file from being truncated.
_SCOPED_LANDLOCK = 6
_MOST_OPEN_FILES = 256
_CAPABILITY_VERSION_3 = 0x20080522
_PR_SET_PDEATHSIG = 1
_ENTERED = b"\0"


def why_unavailable() -> str:
    """Why submissions cannot be confined on this machine. Empty if they can."""
    if sys.platform != "linux":
        return "it needs Linux"
    import landlockpy

    if landlockpy.abi_version() < _LEAST_LANDLOCK:
        return "it needs Linux 6.2 or later, with Landlock switched on"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "it needs the libseccomp library (the libseccomp2 package on Debian and Ubuntu)"
    return ""


def warm_up() -> None:
    """Do once, before forking, the work that is the same for every submission."""
    if not why_unavailable():
        syscalls.prepared_filter()
        readable_paths([])


def enter(job: Job, scratch: Path, channel: socket.socket) -> bool:
    """Confine this process, and tell the supervisor whether that worked."""
    try:
        _move_in(scratch, channel.fileno())
        _limit(job)
        gates = []
        if job.confined:
            if reason := why_unavailable():
                raise OSError(reason)
            _restrict_paths(job, scratch)
            _drop_capabilities()
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            gates.append(syscalls.load_filter())
    except Exception as error:
        channel.sendall(f"the submission could not be confined: {error}".encode())
        return False
    socket.send_fds(channel, [_ENTERED], gates)
    for gate in gates:
        os.close(gate)
    return True


def wait_for_entry(channel: socket.socket) -> int | None:
    """The supervisor's side of `enter`. Returns the descriptor on which forks and signals are decided."""
    first, gates, _, _ = socket.recv_fds(channel, 1, 1)
    if first != _ENTERED:
        raise RunnerFailed((first + channel.recv(1000)).decode(errors="replace"))
    return gates[0] if gates else None


def _move_in(scratch: Path, channel: int) -> None:
    os.setsid()
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    os.closerange(3, channel)
    os.closerange(channel + 1, _MOST_OPEN_FILES)


def _limit(job: Job) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
        resource.RLIMIT_FSIZE: job.limits["file_mb"] * MEGABYTE,
        # Ends a busy process even if its supervisor has been killed.
        resource.RLIMIT_CPU: 2 * job.limits["notebook_seconds"] + 10,
    }
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + job.limits["memory_mb"] * MEGABYTE
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = int(wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling))
        resource.setrlimit(kind, (value, value))


def _restrict_paths(job: Job, scratch: Path) -> None:
    from landlockpy import AccessFS as Access
    from landlockpy import Ruleset, Scope, abi_version

    read = Access.READ_FILE | Access.EXECUTE
    write = Access.WRITE_FILE | Access.TRUNCATE | Access.MAKE_REG | Access.REMOVE_FILE
    folders = Access.READ_DIR | Access.MAKE_DIR | Access.REMOVE_DIR | Access.REFER
    scopes = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET if abi_version() >= _SCOPED_LANDLOCK else Scope(0)
    with Ruleset(scoped=scopes) as rules:
        for entry in readable_paths(job.secret_paths):
            with suppress(FileNotFoundError, PermissionError):
                listing = Access.READ_DIR if os.path.isdir(entry.path) else Access(0)  # noqa: PTH112
                rules.allow_path(entry.path, listing if entry.names_only else read | listing)
        rules.allow_path(scratch, read | write | folders)
        # Procfs forgets an entry that nothing holds open, and the rule with it.
        os.open("/proc/self", os.O_PATH | os.O_CLOEXEC)
        rules.allow_path("/proc/self", Access.READ_FILE | Access.READ_DIR)
        rules.allow_path(os.devnull, Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE)
        if job.fit_store:
            # With no listing, a fit can be read only by making the same call.
            rules.allow_path(job.fit_store, Access.READ_FILE | (write if job.trusted else Access(0)))
        rules.restrict()
        if not rules.enforced:
            raise OSError("Landlock did not take effect")


def _drop_capabilities() -> None:
    header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, nothing) != 0:
        raise OSError(ctypes.get_errno(), "capabilities could not be dropped")
