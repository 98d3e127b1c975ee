"""The warm interpreter: imports the libraries once, then forks a supervisor for each job."""

import gc
import importlib
import os
import signal
import socket
from multiprocessing.connection import Connection

from graders.grading.runner import ways
from graders.grading.runner.session import Session
from graders.grading.runner.supervisor import serve_job

_PRELOADED = (
    "pandas",
    "pandas.io.formats.format",
    "pandas.io.formats.string",
    "pandas.plotting._matplotlib",
    "sklearn.datasets",
    "sklearn.dummy",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.pipeline",
    "sklearn.preprocessing",
    "sklearn.tree",
)


def serve(descriptor: int) -> None:
    gc.disable()
    line = socket.socket(fileno=descriptor)
    way, failures = ways.choose()
    why_none = "; ".join(f"{name}: {cause}" for name, cause in failures.items()) or "it needs Linux"
    for name in _PRELOADED:
        importlib.import_module(name)
    session = Session()
    gc.freeze()  # A collection in a fork would otherwise copy every page that it touches.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(line, 1, 1)[1]:
        with Connection(descriptors[0]) as connection:
            try:
                connection.send_bytes(b"arrived")
                is_supervisor = os.fork() == 0
            except OSError:  # The caller has gone, or no process can be made. Later jobs may fare better.
                continue
            if is_supervisor:
                try:
                    line.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    gc.enable()
                    serve_job(connection, session, way, why_none)
                finally:
                    os._exit(0)
