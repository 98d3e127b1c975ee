"""Makes source notebooks from the exercises' texts and mark schemes."""

from graders.authoring.generated import refresh_generated
from graders.authoring.notebook import build_source, dumps, is_edited

__all__ = ["build_source", "dumps", "is_edited", "refresh_generated"]
