import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.library.shared import housing
from graders.library.shared.housing import read_housing
from graders.library.shared.stand_in import stand_in_housing
from tests.shipped import provide_housing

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
    "empty": ("", "MedInc"),
    "no target": (TABLE.iloc[:, :-1].to_csv(), "names: MedHouseVal"),
    "a column twice": (pd.concat([TABLE, TABLE.MedInc], axis=1).to_csv(), "names: MedInc"),
    "dollars": (TABLE.assign(MedHouseVal=TABLE.MedHouseVal * 1e5).to_csv(), "units of $100,000"),
    "a gap": (
        TABLE.assign(HouseAge=TABLE.HouseAge.shift()).to_csv(),
        "line 2 should have a number under HouseAge",
    ),
    "cut short": (CLEAN[:-15], "line 61"),
    "an extra value": (CLEAN + "1," * 9 + "1\n", "line 62 has 10 values"),
    "too few rows": (TABLE.head(3).to_csv(), "3 rows"),
}


def course_in(folder, kind):
    (folder / "nbgrader_config.py").write_text(f'c = get_config()\nc.Workbook.housing = "{kind}"\n')
    return Course(folder)


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_same_copy(tmp_path, content):
    course = course_in(tmp_path, "california")
    (tmp_path / "mine.csv").write_bytes(content)
    provide_housing(course, tmp_path / "mine.csv")
    assert course.housing.read_text() == CLEAN


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "mine.csv").write_text(content)
    with pytest.raises(WorkbookError, match=re.escape(cause)):
        read_housing(tmp_path / "mine.csv")


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(WorkbookError, match="could not be read"):
        read_housing(tmp_path / "mine.csv")
    with (tmp_path / "mine.csv").open("wb") as file:
        file.truncate((housing.MOST_MEGABYTES + 1) * 2**20)
    with pytest.raises(WorkbookError, match="is over"):
        read_housing(tmp_path / "mine.csv")


@given(st.binary(max_size=60), st.sampled_from([0, 30, len(CLEAN)]))
def test_stray_bytes_give_the_rows_or_a_clear_error(tmp_path_factory, junk, place):
    file = tmp_path_factory.getbasetemp() / "stray.csv"
    file.write_bytes(CLEAN[:place].encode() + junk + CLEAN[place:].encode())
    try:
        assert read_housing(file) == TABLE.to_numpy().tolist()
    except WorkbookError as error:
        assert str(file) in str(error)


def test_the_stand_in_is_the_same_on_disk_as_when_a_notebook_generates_it(tmp_path):
    course = course_in(tmp_path, "synthetic")
    provide_housing(course, None)
    pd.testing.assert_frame_equal(pd.read_csv(course.housing), stand_in_housing(), check_exact=True)


def test_a_failed_download_never_falls_back_to_the_stand_in(tmp_path, monkeypatch):
    def offline(**options):
        raise OSError("no network")

    monkeypatch.setattr("sklearn.datasets.fetch_california_housing", offline)
    course = course_in(tmp_path, "california")
    with pytest.raises(WorkbookError, match="--housing synthetic"):
        provide_housing(course, None)
    assert not course.housing.exists()


def test_the_real_file_is_copied_exactly(tmp_path, shared):
    course, real = course_in(tmp_path, "california"), shared / "data" / "california_housing.csv"
    provide_housing(course, real)
    assert course.housing.read_text() == real.read_text()
