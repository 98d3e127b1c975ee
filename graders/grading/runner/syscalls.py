"""The system calls that a submission may make. Any other fails."""

import ctypes
import errno
import fcntl
import mmap
import select
import socket
import struct
import termios
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# Landlock decides which paths the file calls may touch.
_ALLOWED = """
access arch_prctl alarm brk capget chdir clock_getres clock_gettime clock_nanosleep close close_range
copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait
eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2 fadvise64 fchdir fdatasync fgetxattr
flistxattr flock fstat fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 getegid geteuid
getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid
getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid get_mempolicy link
linkat lseek lstat madvise membarrier mincore mkdir mkdirat mprotect mremap msync munmap nanosleep
newfstatat open openat pause pipe pipe2 poll ppoll pread64 preadv preadv2 pselect6 pwrite64 pwritev pwritev2
read readlink readlinkat readv recvfrom recvmsg rename renameat renameat2 restart_syscall rmdir rseq
rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity
sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min sched_yield select sendfile
sendmsg sendto setitimer setpgid setrlimit setsid set_robust_list set_tid_address shutdown sigaltstack
splice stat statfs statx sysinfo time timerfd_create timerfd_gettime timerfd_settime timer_create
timer_delete timer_gettime timer_settime times truncate umask uname unlink unlinkat wait4 waitid write
writev
"""
# Landlock does not cover these, and refusing them would break `shutil.copy`. They succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat utime utimes utimensat futimesat"
_DENIED = "socket connect bind listen chown fchown lchown fchownat ptrace setpriority symlink symlinkat"
_UNSUPPORTED = "getxattr lgetxattr listxattr llistxattr setxattr lsetxattr fsetxattr fallocate"
# The supervisor decides these. The kernel's own process limit ignores root, and counts all of a user's work.
_FORKS = "fork vfork"
_SIGNALS = "kill tgkill"

_PR_SET_NAME, _PR_GET_NAME = 15, 16
_SOCKET_TYPE_MASK = 0xF
_NEW_NAMESPACES = 0x7E020000
# From <linux/seccomp.h>. pyseccomp can read requests only in the process that loaded the filter.
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_REQUEST, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")


@dataclass(frozen=True)
class Request:
    id: int
    signalled: int | None  # The target of a signal. None for a fork.


@cache
def prepared_filter() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for action, names in (
        (seccomp.ALLOW, _ALLOWED),
        (seccomp.ERRNO(0), _IGNORED),
        (seccomp.ERRNO(errno.EACCES), _DENIED),
        (seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED),
        (seccomp.NOTIFY, f"{_FORKS} {_SIGNALS}"),
    ):
        for name in names.split():
            # A negative number is a call that this processor does not have.
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
                rules.add_rule(action, number)

    descriptor_commands = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"
    terminal_requests = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
    for name, argument, values in (
        ("fcntl", 1, [getattr(fcntl, f"F_{command}") for command in descriptor_commands.split()]),
        ("ioctl", 1, [getattr(termios, request) for request in terminal_requests]),
        ("prctl", 0, [_PR_SET_NAME, _PR_GET_NAME]),
        ("prlimit64", 0, [0]),  # Only its own limits.
    ):
        for value in values:
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.EQ, value))
    rules.add_rule(seccomp.NOTIFY, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _NEW_NAMESPACES, 0))
    # Memory that is both shared and anonymous outlives its mapping, and so escapes the memory limit.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        rules.add_rule(seccomp.ALLOW, "mmap", seccomp.Arg(3, seccomp.MASKED_EQ, flag, 0))
    # asyncio needs a pair of stream sockets. A datagram pair could also send to named sockets.
    rules.add_rule(
        seccomp.ALLOW,
        "socketpair",
        seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX),
        seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE_MASK, socket.SOCK_STREAM),
    )
    return rules


def load_filter() -> int:
    """Apply the filter to this process. Returns the descriptor on which the kernel will ask."""
    prepared_filter().load()
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            if "seccomp notify" in str(link.readlink()):
                return int(link.name)
    raise OSError("the kernel gave no seccomp listener")


def receive(gate: int) -> Request | None:
    """None if the process that asked has since ended."""
    waiting = select.poll()
    waiting.register(gate, select.POLLIN)
    if not any(events & select.POLLIN for _, events in waiting.poll(0)):
        return None
    buffer = bytearray(_REQUEST.size)
    try:
        fcntl.ioctl(gate, _RECEIVE, buffer)
    except FileNotFoundError:
        return None
    request_id, _, _, number, _, _, first_argument, *_ = _REQUEST.unpack(buffer)
    return Request(request_id, ctypes.c_int(first_argument).value if number in _signal_calls() else None)


def respond(gate: int, request: Request, error: int) -> None:
    with suppress(FileNotFoundError):
        fcntl.ioctl(gate, _SEND, bytearray(_RESPONSE.pack(request.id, 0, -error, 0 if error else _CONTINUE)))


@cache
def _signal_calls() -> set[int]:
    import pyseccomp as seccomp

    return {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) for name in _SIGNALS.split()}
