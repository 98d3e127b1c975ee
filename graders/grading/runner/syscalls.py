"""The system calls that a submission may make. Any other fails."""

import ctypes
import errno
import fcntl
import mmap
import os
import socket
import tempfile
import termios
from functools import cache
from typing import Any

from graders.grading.runner import libc

# Landlock, or the private view, decides which paths the file calls may touch.
_ALLOWED = """
access arch_prctl alarm brk capget chdir clock_getres clock_gettime clock_nanosleep close close_range
copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait
eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2 fadvise64 fchdir fdatasync fgetxattr
flistxattr flock fstat fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 getegid geteuid
getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid
getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid get_mempolicy link
linkat lseek lstat madvise membarrier mincore mkdir mkdirat mprotect mremap msync munmap nanosleep
newfstatat pause pipe pipe2 poll ppoll pread64 preadv preadv2 pselect6 pwrite64 pwritev pwritev2
read readlink readlinkat readv recvfrom recvmsg rename renameat renameat2 restart_syscall rmdir rseq
rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity
sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min sched_yield select sendfile
sendmsg sendto setitimer setpgid setrlimit setsid set_robust_list set_tid_address shutdown sigaltstack
splice stat statfs statx sysinfo time timerfd_create timerfd_gettime timerfd_settime timer_create
timer_delete timer_gettime timer_settime times umask uname unlink unlinkat wait4 waitid write
writev
"""
# Landlock does not cover these, and refusing them would break `shutil.copy`. They succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat utime utimes utimensat futimesat"
# Before Linux 6.2, Landlock lets `truncate` empty any file.
_DENIED = """
socket connect bind listen chown fchown lchown fchownat ptrace setpriority symlink symlinkat truncate
"""
_UNSUPPORTED = "getxattr lgetxattr listxattr llistxattr setxattr lsetxattr fsetxattr fallocate"
_FORKS = "fork vfork"
SIGNALS = "kill tgkill"

ALLOW = 0x7FFF0000  # SECCOMP_RET_ALLOW
_SET_MODE_FILTER = 1
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_SOCKET_TYPE_MASK = 0xF
_NEW_NAMESPACES = 0x7E020000


@cache
def program(on_fork: int, on_signal: int) -> bytes:
    """The filter, ready to load. The arguments are the seccomp actions for a fork and for a signal."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: Any) -> None:
        for number in numbers(names):
            rules.add_rule(action, number, *conditions)

    def bits(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.EACCES), _DENIED)
    add(seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    add(on_fork, _FORKS)
    add(on_fork, "clone", bits(0, _NEW_NAMESPACES, 0))
    add(on_signal, SIGNALS)

    descriptor_commands = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"
    terminal_requests = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
    for name, argument, values in (
        ("fcntl", 1, [getattr(fcntl, f"F_{command}") for command in descriptor_commands.split()]),
        ("ioctl", 1, [getattr(termios, request) for request in terminal_requests]),
        ("prctl", 0, [_PR_SET_NAME, _PR_GET_NAME]),
        ("prlimit64", 0, [0]),  # Only its own limits.
    ):
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.EQ, value))
    # Before Linux 6.2, Landlock also lets O_TRUNC empty a file that is not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        add(seccomp.ALLOW, name, bits(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        add(seccomp.ALLOW, name, bits(flags, os.O_ACCMODE, os.O_WRONLY))
        add(seccomp.ALLOW, name, bits(flags, os.O_ACCMODE, os.O_RDWR))
    # Memory that is both shared and anonymous outlives its mapping, and so escapes the memory limit.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        add(seccomp.ALLOW, "mmap", bits(3, flag, 0))
    # asyncio needs a pair of stream sockets. A datagram pair could also send to named sockets.
    unix = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    add(seccomp.ALLOW, "socketpair", unix, bits(1, _SOCKET_TYPE_MASK, socket.SOCK_STREAM))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def load(program: bytes, flags: int = 0) -> int:
    """Apply a filter to this process for good. libseccomp's own loader hides why the kernel refused."""
    libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
    described = ctypes.pointer(_Program(len(program) // 8, program))
    try:
        return libc.call("syscall", *numbers("seccomp"), _SET_MODE_FILTER, flags, described)
    except OSError as error:
        taken = error.errno == errno.EBUSY
        cause = "a parent process holds the only one" if taken else f"seccomp refused the filter ({error})"
        raise OSError(cause) from error


@cache
def numbers(names: str) -> list[int]:
    """The numbers of the named calls, without those that this processor does not have."""
    import pyseccomp as seccomp

    resolved = (seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) for name in names.split())
    return [number for number in resolved if number >= 0]
