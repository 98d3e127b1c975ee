"""The four outcomes and the metrics, for a notebook in which no earlier exercise teaches them."""

import graders as g


@g.material("definitions")
def definitions() -> g.MarkScheme:
    return []
