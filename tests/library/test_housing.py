import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graders.cli.new_course import make_course
from graders.common.errors import WorkbookError
from graders.library.shared.housing import read_housing
from graders.library.shared.stand_in import stand_in_housing

TABLE = stand_in_housing().head(60)
CLEAN = TABLE.to_csv(index=False)
GROUPED = TABLE.assign(Population=TABLE.Population.map("{:,.0f}".format))

SAVED = {
    "clean": CLEAN.encode(),
    "with an index": TABLE.to_csv().encode(),
    "columns in another order": TABLE[TABLE.columns[::-1]].to_csv(index=False).encode(),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"),
    "thousands": GROUPED.to_csv(index=False).encode(),
    "tabs in UTF-16": TABLE.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "a title and empty rows": ("Données\n\n" + CLEAN.lower().replace("\n", "\n,,,\n")).encode("cp1252"),
}
REFUSED = {
    "empty": ("", "is empty"),
    "no target": (TABLE.iloc[:, :-1].to_csv(), "names: MedHouseVal"),
    "a column twice": (pd.concat([TABLE, TABLE.MedInc], axis=1).to_csv(), "names: MedInc"),
    "dollars": (TABLE.assign(MedHouseVal=TABLE.MedHouseVal * 1e5).to_csv(), "units of $100,000"),
    "a gap": (
        TABLE.assign(HouseAge=TABLE.HouseAge.shift()).to_csv(),
        "line 2 should have a number under HouseAge",
    ),
    "cut short": (CLEAN[:-15], "line 61"),
    "an extra value": (CLEAN + "1," * 9 + "1\n", "Line 62"),
    "too few rows": (TABLE.head(3).to_csv(), "3 rows"),
}


def copy_made_by_init(folder, monkeypatch, housing):
    monkeypatch.setattr("graders.cli.new_course.release_assignments", lambda *_: None)
    return make_course(folder / "course", str(housing), "book").exercises / "housing.csv"


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_same_copy(tmp_path, monkeypatch, content):
    (tmp_path / "mine.csv").write_bytes(content)
    assert copy_made_by_init(tmp_path, monkeypatch, tmp_path / "mine.csv").read_text() == CLEAN


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "mine.csv").write_text(content)
    with pytest.raises(WorkbookError, match=re.escape(cause)):
        read_housing(tmp_path / "mine.csv")


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(WorkbookError, match="could not be read"):
        read_housing(tmp_path / "mine.csv")
    with (tmp_path / "mine.csv").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(WorkbookError, match="MB"):
        read_housing(tmp_path / "mine.csv")


@given(st.binary(max_size=60), st.sampled_from([0, 30, len(CLEAN)]))
def test_stray_bytes_give_the_rows_or_a_clear_error(tmp_path_factory, junk, place):
    file = tmp_path_factory.getbasetemp() / "stray.csv"
    file.write_bytes(CLEAN[:place].encode() + junk + CLEAN[place:].encode())
    try:
        assert read_housing(file) == TABLE.to_numpy().tolist()
    except WorkbookError as error:
        assert str(file) in str(error)


def test_the_stand_in_is_the_same_on_disk_as_when_a_notebook_generates_it(tmp_path, monkeypatch):
    copy = copy_made_by_init(tmp_path, monkeypatch, "synthetic")
    pd.testing.assert_frame_equal(pd.read_csv(copy), stand_in_housing(), check_exact=True)


def test_a_failed_download_never_falls_back_to_the_stand_in(tmp_path, monkeypatch):
    def offline(**options):
        raise OSError("no network")

    monkeypatch.setattr("sklearn.datasets.fetch_california_housing", offline)
    with pytest.raises(WorkbookError, match="--housing synthetic"):
        make_course(tmp_path, None, "book")
    assert not list(tmp_path.iterdir())


def test_the_real_file_is_copied_exactly(tmp_path, monkeypatch, shared):
    real = shared / "data" / "california_housing.csv"
    assert copy_made_by_init(tmp_path, monkeypatch, real).read_text() == real.read_text()
