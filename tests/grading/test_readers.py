"""What the trusted side reads from a student's process and folder."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graders.grading.folders import files_in, read_timestamp
from graders.grading.runner.job import Job, Step
from graders.grading.runner.transcript import Garbled, Transcript

JOB = Job([Step(code="1"), Step(read="item")], {}, {}, {}, confined=True, secret_paths=[])
REPORT = {"step": 0, "outputs": [], "figures": [], "answers": {}, "error": "", "limit": "", "unseeded": False}
KEYS = st.sampled_from(
    ["output_type", "data", "name", "text", "image/png", "key", "png", "item", "description"]
)
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(list(REPORT)), JSON, max_size=2), st.binary(max_size=5))
def test_any_report_is_read_or_refused(changes, noise):
    transcript = Transcript(JOB)
    with suppress(Garbled):
        transcript.feed(json.dumps(REPORT | changes).encode() + b"\n" + noise)
        (result,) = transcript.results
        assert result.answers == {}  # This step reads no item.
        assert all(output["output_type"] for output in result.outputs)


def test_a_process_that_always_dies_cannot_restart_for_ever():
    transcript = Transcript(JOB)
    for _ in JOB.steps:
        transcript.restart()
        transcript.fatal(error="crashed")
    assert transcript.finished


@pytest.mark.parametrize(
    "text", ["2026-02-01 22:30:00.000000 UTC", "2026-02-01T23:30+01:00\r\n", "\ufeff1 Feb 2026 10:30 PM"]
)
def test_a_timestamp_is_read_however_it_is_spelt(tmp_path, text):
    (tmp_path / "time").write_text(text)
    assert read_timestamp(tmp_path / "time") == datetime(2026, 2, 1, 22, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "soon", "01/02/2026 10:00", "2026-02-01", "22:30", "2026-02-01 22:30 XYZT"]
)
def test_a_time_is_never_guessed(tmp_path, text):
    (tmp_path / "time").write_text(text)
    with pytest.raises(ValueError):
        read_timestamp(tmp_path / "time")


def test_links_in_a_submission_are_not_followed(tmp_path):
    for name in ("private/key", "work/data/own.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "work/file").symlink_to(tmp_path / "private/key")
    (tmp_path / "work/folder").symlink_to(tmp_path / "private")
    assert list(files_in(tmp_path / "work")) == ["data/own.csv"]
