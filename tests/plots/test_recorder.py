import gc
import io
import json
import weakref

import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from graders.kit.figures import FigureRecorder
from graders.kit.figures.recorder import MOST_FIGURES
from graders.kit.figures.render import MOST_DOTS
from graders.kit.figures.scene import read_scene


@pytest.fixture
def record():
    def start(render=False):
        recorders.append(FigureRecorder(render))
        recorders[-1].install()
        return recorders[-1]

    recorders = []
    yield start
    recorders[-1].uninstall()
    plt.close("all")


def heights(snapshots):
    return [[mark["y"] for mark in one.description["panels"][0]["marks"]] for one in snapshots]


@pytest.mark.parametrize("ending", ["show", "close", "clf", "cla", "figure"])
def test_a_figure_is_kept_however_it_ends(record, ending):
    recorder = record(render=True)
    plt.plot([1, 2])
    getattr(plt, ending)()
    plt.plot([3, 4])
    first, second = snapshots = recorder.drain()
    assert heights(snapshots) == [[[1, 2]], [[3, 4]]]
    assert first.key != second.key
    assert first.png != second.png


def test_a_later_state_has_the_same_key_and_an_unchanged_figure_is_not_repeated(record):
    recorder = record()
    figure, axes = plt.subplots()
    axes.plot([1, 2])
    (first,) = recorder.drain()
    figure.savefig(io.BytesIO())
    assert recorder.drain() == []
    axes.legend(["late"])
    (second,) = recorder.drain()
    assert second.key == first.key
    assert second.description["panels"][0]["legends"][0]["entries"][0]["text"] == "late"


def test_figures_come_oldest_first_when_a_later_one_is_cleared(record):
    recorder = record()
    plt.figure().gca().plot([1, 2])
    plt.figure().gca().plot([3, 4])
    plt.clf()
    assert heights(recorder.drain()) == [[[1, 2]], [[3, 4]]]


def test_installing_again_replaces_the_recorder(record):
    earlier, later = record(), record()
    plt.plot([1, 2])
    assert (len(earlier.drain()), len(later.drain())) == (0, 1)


def test_the_self_check_leaves_figures_open_for_the_notebook_to_show(record):
    recorder = record()
    plt.plot([1, 2])
    assert recorder.drain()[0].png == b""
    assert plt.get_fignums()


def test_a_drained_figure_is_not_kept_alive(record):
    recorder = record(render=True)
    figure = weakref.ref(plt.plot([1, 2])[0].figure)
    recorder.drain()
    gc.collect()
    assert figure() is None


def test_each_figure_is_drawn_once_with_its_outside_legend(record, monkeypatch):
    recorder, draws, draw = record(render=True), [], FigureCanvasAgg.draw
    monkeypatch.setattr(FigureCanvasAgg, "draw", lambda canvas: (draws.append(1), draw(canvas)))
    for anchor in (0.2, 1.2):
        plt.figure().gca().plot([1, 2], label="a long label for a line")
        plt.legend(loc="upper left", bbox_to_anchor=(anchor, 1))
    inside, outside = (Image.open(io.BytesIO(one.png)).width for one in recorder.drain())
    assert outside > inside + 150
    assert len(draws) == 2


def test_a_figure_that_cannot_be_drawn_is_still_described(record):
    recorder = record(render=True)
    plt.plot([1, 2])
    plt.title(r"$\nosuchsymbol$")
    (snapshot,) = recorder.drain()
    assert (snapshot.png, heights([snapshot])) == (b"", [[[1, 2]]])


def test_huge_figures_give_bounded_results(record):
    recorder = record(render=True)
    plt.figure(figsize=(300, 2)).gca().plot([1, 2])
    assert Image.open(io.BytesIO(recorder.drain()[0].png)).width < 1.1 * MOST_DOTS

    recorder = record()
    plt.plot(np.random.default_rng(0).random((2000, 300)))
    plt.title("x" * 100_000)
    (snapshot,) = recorder.drain()
    assert len(json.dumps(snapshot.description, allow_nan=False)) < 500_000
    assert read_scene(snapshot.description).panels[0].unread


def test_only_the_latest_figures_of_a_cell_are_kept(record):
    recorder = record()
    plt.plot([0])
    for number in range(MOST_FIGURES + 2):
        plt.cla()
        plt.plot([number])
    kept = heights(recorder.drain())
    assert (len(kept), kept[-1]) == (MOST_FIGURES, [[MOST_FIGURES + 1]])
