#!/bin/sh
# Runs `workbook` as root, which can confine under any kernel, and then gives what it wrote to the owner of
# the course. Docker Desktop and rootless Podman map the owner themselves, and then nothing changes.
workbook "$@" &
command=$!
# A shell's background command ignores Ctrl-C, so both that and `docker stop` are passed on as TERM.
trap 'kill "$command"' INT TERM
wait "$command"
status=$?
trap '' INT TERM
wait
chown --recursive --no-dereference --from=0 --reference=/course /course 2>/dev/null
exit "$status"
