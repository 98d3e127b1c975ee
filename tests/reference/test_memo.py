import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graders.reference import houses, memo
from graders.reference.recipes import Split
from graders.reference.setup import Setup
from graders.reference.stand_in import stand_in_housing


@pytest.fixture
def worker():
    """Each call gives the same slow function as a new process would have it, with nothing in memory."""

    def slow(number):
        make.calls += 1
        time.sleep(0.05)
        return np.arange(float(number))

    def make():
        return memo.remembered(slow)

    make.calls = 0
    return make


def test_workers_that_ask_at_once_compute_once(worker, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda recall: recall(Setup(cache=tmp_path), 4), [worker() for _ in range(3)]))
    assert [array.tolist() for array in found] == [[0, 1, 2, 3]] * 3
    assert worker.calls == 1


@pytest.mark.parametrize("kept", [0, 60, -8])
def test_a_half_written_entry_never_counts(worker, tmp_path, kept):
    worker()(Setup(cache=tmp_path), 4)
    (entry,) = tmp_path.glob("*.npy")
    entry.write_bytes(entry.read_bytes()[:kept])
    assert worker()(Setup(cache=tmp_path), 4).tolist() == [0, 1, 2, 3]
    assert worker.calls == 2


def test_other_arguments_or_other_libraries_compute_afresh(worker, tmp_path, monkeypatch):
    worker()(Setup(cache=tmp_path), 4)
    assert len(worker()(Setup(cache=tmp_path), 5)) == 5
    monkeypatch.setattr(memo, "_environment", lambda: "another scikit-learn")
    worker()(Setup(cache=tmp_path), 4)
    assert worker.calls == 3


def test_a_folder_that_cannot_be_written_costs_only_time(worker, tmp_path):
    (tmp_path / "file").touch()
    assert len(worker()(Setup(cache=tmp_path / "file" / "cache"), 4)) == 4


def test_a_changed_housing_file_is_read_again(tmp_path):
    setup, table = Setup(housing=tmp_path / "housing.csv", cache=tmp_path), stand_in_housing()
    table.to_csv(setup.housing, index=False)
    before = houses.actual_values(Split(0.2, 42), setup)
    (2 * table).to_csv(setup.housing, index=False)
    assert houses.actual_values(Split(0.2, 42), setup) == pytest.approx(2 * before)


JUDGE = """
import json, pathlib, sys
from tests.shipped import items_of
from graders.grading.judge import judge
from graders.reference.setup import Setup
from graders.common.results import Evidence
from graders.common.settings import Tolerances
items = [items_of("b_applied")["ex29_8_counts"]]
evidence = {"ex29_8_counts": Evidence({"tp": 62, "fp": 2, "fn": 1, "tn": 106})}
verdict = judge(items, evidence, Tolerances(), Setup(cache=pathlib.Path(sys.argv[1])))["ex29_8_counts"]
print(json.dumps([verdict.credit, "sklearn" in sys.modules, "pandas" in sys.modules]))
"""


def test_judging_from_a_warm_cache_imports_neither_scikit_learn_nor_pandas(tmp_path):
    cold, warm = (
        json.loads(subprocess.check_output([sys.executable, "-c", JUDGE, tmp_path])) for _ in range(2)
    )
    assert cold[:2] == [1, True]
    assert warm == [1, False, False]
