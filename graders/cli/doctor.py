"""`workbook doctor`"""

import platform

import click

from graders.common.errors import WorkbookError


@click.command()
def doctor() -> None:
    """Try the guards on this machine, and say which confinement is in force."""
    from graders.grading.runner.confine import choice, require_confinement
    from graders.grading.runner.guards import try_guards
    from graders.grading.runner.job import RunnerFailed

    click.echo(f"{platform.system()} {platform.release()} on {platform.machine()}")
    if not choice().way:
        click.echo("In force: no confinement.")
        require_confinement()
    for way, cause in choice().failures.items():
        click.echo(f"Tried {way}: {cause}.")
    click.echo(f"In force: {choice().way}.\n\nA trial submission:")
    try:
        promises = try_guards()
    except RunnerFailed as error:
        raise WorkbookError(f"The trial could not be run, because {error}.") from error
    for promise, held in promises.items():
        click.echo(f"  {'ok    ' if held else 'FAILED'}  {promise}")
    if not all(promises.values()):
        raise WorkbookError("A guard failed. Do not grade students' work on this machine.")
