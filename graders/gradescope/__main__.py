"""`python -m graders.gradescope prepare|run FOLDER`, where FOLDER is Gradescope's /autograder."""

import sys
from pathlib import Path

from graders.common.errors import WorkbookError
from graders.gradescope.autograder import prepare, run

action, folder = sys.argv[1:]
try:
    {"prepare": prepare, "run": run}[action](Path(folder))
except WorkbookError as error:
    sys.exit(f"Error: {error}")
