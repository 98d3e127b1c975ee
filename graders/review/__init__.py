"""The marking page: a Jupyter Server extension."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "graders.review.extension"}]
