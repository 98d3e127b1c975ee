"""Prints the lists that collect and export leave for the instructor."""

import re
import textwrap
from collections.abc import Mapping

import click

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def show_remarks(remarks: Mapping[str, list[str]]) -> None:
    for heading, entries in remarks.items():
        lines = [_CONTROL.sub(" ", entry) for entry in dict.fromkeys(entries)]
        if not lines:
            continue
        summary, _, advice = heading.partition(". ")
        click.secho(f"\n{summary} ({len(lines)}){f'. {advice}' if advice else ''}:", bold=True)
        if not any(" " in line for line in lines):
            lines = textwrap.wrap(", ".join(lines), 100, break_on_hyphens=False, break_long_words=False)
        click.echo("\n".join(f"  {line}" for line in lines))
