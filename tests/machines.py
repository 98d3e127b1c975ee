"""Runs a command as if on another machine: python tests/machines.py TRAIT,TRAIT COMMAND...

no-landlock   Landlock's calls do not exist
landlock-N    the kernel reports version N, and so enforces only what that one can. This holds the listener
no-scopes     a ruleset with scopes is rejected, as RHEL 9.7 does. This holds the listener
listener      a parent process holds the seccomp listener, as under WSL2
no-ptrace     tracing is refused
container     root has only Docker's default capabilities
not-root      the command runs as user 1000, in a user namespace
"""

import ctypes
import errno
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

DOCKER_CAPABILITIES = (0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31)
PR_CAPBSET_DROP, CONTINUE = 24, 1


def command_on(traits, *command):
    return [sys.executable, __file__, traits, *map(str, command)] if traits else list(map(str, command))


def missing_for(traits):
    """What this machine lacks for playing that one."""
    if sys.platform != "linux":
        return "Linux"
    if "no-landlock" in traits and "not-root" not in traits:
        return "" if os.geteuid() == 0 else "root"
    import landlockpy

    if traits and "no-landlock" not in traits and not landlockpy.abi_version():
        return "Landlock"
    if "not-root" in traits and subprocess.run("unshare --user true", shell=True, check=False).returncode:
        return "`unshare` and user namespaces"
    return ""


def answer(rules, seccomp, version, no_scopes):
    while True:
        with suppress(OSError):
            asked = rules.receive_notify()
            address, size, flags = asked.syscall_args[:3]
            reply = (0, 0, CONTINUE)
            if flags == 1 and version:
                reply = (version, 0, 0)
            elif no_scopes and size >= 24:
                with Path(f"/proc/{asked.pid}/mem").open("rb", buffering=0) as memory:
                    memory.seek(address + 16)
                    reply = (0, -errno.EINVAL, 0) if any(memory.read(8)) else reply
            value, error, flags = reply
            rules.respond_notify(seccomp.NotificationResponse(error, flags, asked.id, value))


def main(traits, command):
    import pyseccomp as seccomp

    version = next((int(trait[9:]) for trait in traits if trait.startswith("landlock-")), 0)
    holds = version or "listener" in traits or "no-scopes" in traits
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    if "no-landlock" in traits:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    if holds:
        rules.add_rule(seccomp.NOTIFY, "acct" if "no-landlock" in traits else "landlock_create_ruleset")
    if "no-ptrace" in traits:
        rules.add_rule(seccomp.ERRNO(errno.EPERM), "ptrace")
    rules.load()
    if "container" in traits:
        for capability in set(range(41)).difference(DOCKER_CAPABILITIES):
            ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)
    if "not-root" in traits:
        command = ["unshare", "--user", "--map-user=1000", "--map-group=1000", *command]
    if not holds:
        os.execvp(command[0], command)
    threading.Thread(
        target=answer, args=(rules, seccomp, version, "no-scopes" in traits), daemon=True
    ).start()
    sys.exit(subprocess.run(command, close_fds=False, check=False).returncode)


if __name__ == "__main__":
    main(sys.argv[1].split(","), sys.argv[2:])
