"""Gradescope: `packing` makes the autograder zip, and `python -m graders.gradescope` runs inside it."""
