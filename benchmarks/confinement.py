"""What the second way to confine costs, and what one Gradescope run takes. Run it as root.

    python -m benchmarks.confinement --housing FILE [--only PART]...

The second way is forced by a filter that hides Landlock, and is given only a container's capabilities.
"""

import json
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.grading import CONCEPTS, FIVE_PARTS, PROGRAMS, Bench, measure, report
from tests.machines import command_on

WAYS = {"Landlock": "container", "a user for each job": "no-landlock,listener,no-ptrace,container"}
SECOND_WAY = WAYS["a user for each job"]
ONE_THREAD = ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]  # As `run_autograder` sets.


def compare_ways(bench: Bench, repeats: int) -> None:
    for way, machine in WAYS.items():  # This also builds the private view, which is done once.
        doctor = command_on(machine, PROGRAMS / "workbook", "doctor")
        if (
            f"In force: {way}"
            not in subprocess.run(doctor, capture_output=True, text=True, check=False).stdout
        ):
            raise click.ClickException(f"This machine cannot confine by {way}.")
    for name, assignments in (("a_concepts", CONCEPTS), ("five parts", FIVE_PARTS)):
        seconds: dict[str, list[float]] = {way: [] for way in WAYS}
        for way in [*WAYS] * repeats:
            course = bench.course(bench.class_size, assignments)
            seconds[way].append(
                measure(course, *command_on(WAYS[way], PROGRAMS / "workbook", "grade")).seconds
            )
            shutil.rmtree(course)
        medians = {way: statistics.median(times) for way, times in seconds.items()}
        for way, median in medians.items():
            report(
                f"{bench.class_size} students, {name}, {way}", median, f"{median / medians['Landlock']:.2f}x"
            )


def tree_usage(command: list[str]) -> tuple[float, float]:
    """Processor seconds and peak megabytes of a command with all its descendants, sampled every 20 ms."""
    root, seconds, peak = psutil.Popen(command), {}, 0
    while root.poll() is None:
        memory = 0
        with suppress(psutil.Error):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.Error):
                    seconds[process] = sum(process.cpu_times()[:2])
                    memory += process.memory_full_info().pss
        peak = max(peak, memory)
        time.sleep(0.02)
    return sum(seconds.values()), peak / 2**20


def gradescope(bench: Bench) -> None:
    root = bench.folder / "autograder"
    measure(
        bench.original, PROGRAMS / "workbook", "gradescope", "b_applied", "-o", bench.folder / "packed.zip"
    )
    shutil.unpack_archive(bench.folder / "packed.zip", root / "source")
    program = [*ONE_THREAD, f"MPLCONFIGDIR={root}/source/runner/matplotlib", sys.executable, "-I", "-m"]
    measure(root, *program, "graders.gradescope", "prepare", root)
    (root / "submission").mkdir()
    for name in ("a right b_applied", "one that fits its own forests"):
        shutil.copy(bench.original / "solutions/b_applied/b_applied.ipynb", root / "submission")
        seconds, megabytes = tree_usage(command_on(SECOND_WAY, *program, "graders.gradescope", "run", root))
        results = json.loads((root / "results/results.json").read_text())
        most = sum(test.get("max_score", 0) for test in results["tests"])
        waiting = len(results["extra_data"]["needs_review"])
        remark = f"of processor time; {megabytes:.0f} MB; {results['score']:g}/{most:g}, {waiting} undecided"
        report(f"Gradescope, {name}", seconds, remark)
        # With no stored fit to serve, the same notebook must fit every forest itself.
        shutil.rmtree(root / "source/fits", ignore_errors=True)


@click.command()
@click.option("--housing", required=True, metavar="FILE|synthetic")
@click.option("--only", multiple=True, type=click.Choice(["ways", "gradescope"]))
@click.option("--class-size", default=30, show_default=True)
@click.option("--repeats", default=1, show_default=True)
def main(housing: str, only: tuple[str, ...], class_size: int, repeats: int) -> None:
    click.echo(f"{psutil.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), housing, class_size)
        if "ways" in only or not only:
            compare_ways(bench, repeats)
        if "gradescope" in only or not only:
            gradescope(bench)


if __name__ == "__main__":
    main()
