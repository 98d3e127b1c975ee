import os
import stat
import zipfile
from datetime import datetime

import pytest

from graders.lms import archive
from tests.lms.platforms import ASSIGNMENT, FILE, LATE, ON_TIME, PLATFORMS, Blackboard, Brightspace, zipped
from tests.support import configure

EARLY, LATER = datetime(2026, 1, 30, 9, 30), datetime(2026, 1, 30, 13, 5)
EACH = pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: type(platform).__name__)
NAMESAKES = "id,first_name,last_name\ns1,Twin,Tester\ns2,Twin,Tester\ns3,Lone,Tester\n"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/{FILE}"


def brightspace(number, name, when="Jan 30, 2026 930 AM"):
    return f"{number}-88 - {name} - {when}/{FILE}"


def snapshot(folder):
    paths = [*folder.glob("submitted/**/*"), *folder.glob("attempts/**/*")]
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


@EACH
def test_no_roster_is_needed_and_ids_hold_from_one_assignment_to_the_next(desk, platform):
    files = platform.files(ON_TIME, EARLY, "one") | platform.files(LATE, EARLY, "two")
    desk.collect(files)
    desk.collect(
        {name.replace("_4101_assign", "_9_assign"): text for name, text in files.items()}, None, "b_applied"
    )
    owners = [
        {text: name.split("/")[0] for name, text in desk.submitted(assignment).items()}
        for assignment in (ASSIGNMENT, "b_applied")
    ]
    assert owners[0] == owners[1]
    assert len(set(owners[0].values())) == 2


@EACH
def test_collecting_again_changes_nothing(desk, platform):
    desk.collect(platform.files(ON_TIME, EARLY, "one"))
    before = snapshot(desk.folder)
    assert "1 unchanged" in desk.collect(platform.files(ON_TIME, EARLY, "one"))
    assert snapshot(desk.folder) == before


@EACH
def test_an_older_download_never_replaces_newer_work(desk, platform):
    for when, text in ((LATER, "newer"), (EARLY, "older")):
        files = platform.files(ON_TIME, when, text)
        desk.collect({zipfile.ZipInfo(name, when.timetuple()[:6]): each for name, each in files.items()})
    assert list(desk.submitted().values()) == ["newer"]
    assert desk.kept() == ["newer", "older"]


@EACH
@pytest.mark.parametrize("wrapping", ["folder", "zip"])
def test_a_download_may_have_been_packed_again(desk, platform, wrapping):
    files = platform.files(ON_TIME, EARLY, zipped({"x": "y"}).hex())
    wrapped = {f"Downloads/week 1/{name}": text for name, text in files.items()}
    wrapped |= {"__MACOSX/._junk.ipynb": "", "Downloads/.DS_Store": ""}
    said = desk.collect(wrapped if wrapping == "folder" else {"inner.zip": zipped(wrapped)})
    assert f"{type(platform).__name__} download: 1 new" in said
    assert "Not placed" not in said


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("team_7_4101_90001_a_concepts.ipynb", f"team_7-4101/{FILE}"),
        ("tester_4101_90001_29_1_final.ipynb", "tester-4101/29_1_final.ipynb"),
        ("team_700_LATE_4101_90001_x.ipynb", "team_700-4101/x.ipynb"),
        ("LATE_anon_Xy3Zq_90001_a_concepts-2.ipynb", f"anonymous-a_concepts-X_y3Z_q/{FILE}"),
        ("Zoë Tester_12_assignsubmission_file_/my work.ipynb", "zoe-tester/my work.ipynb"),
        ("Тест Тестов_12_assignsubmission_file_a_concepts.ipynb", f"тест-тестов/{FILE}"),
        (moodle("Participant", 12), f"anonymous-a_concepts-12/{FILE}"),
        ("a_concepts_van_test_attempt_2026-01-30-09-30-00_x.ipynb", "van_test/x.ipynb"),
        ("77-88 - Anne-Test O'Tester - Sept 3, 2026 930 AM - x.ipynb", "anne-test-o-tester-77/x.ipynb"),
        (brightspace(77, "20260001 Lone Tester", "June 3, 2026 1200 PM"), f"lone-tester-77/{FILE}"),
        (f"s1/{FILE}", f"s1/{FILE}"),
        (f"submitted/s1/{ASSIGNMENT}/{FILE}", f"s1/{FILE}"),
        ("s1_a_concepts (1).ipynb", "s1/s1_a_concepts (1).ipynb"),
        (f"=cmd|x*/{FILE}", f"cmd-x/{FILE}"),
    ],
)
def test_names_are_read(desk, name, expected):
    desk.collect({name: "work"})
    assert desk.submitted() == {expected: "work"}


def test_a_canvas_name_that_splits_two_ways_is_settled_by_the_sheet(desk):
    files = {"team_700_4101_90001_x.ipynb": "work"}
    desk.collect(files, 'Student,ID,SIS Login ID,Section\n"Tester, Lone",4101,lone,A\n')
    assert desk.submitted() == {"lone/x.ipynb": "work"}


def test_two_students_files_are_never_merged_under_a_shared_number(desk):
    said = desk.collect({"one_2026_101_x.ipynb": "one", "two_2026_101_x.ipynb": "two"}, ok=False)
    assert "also appears under another name" in said


def test_a_posted_anonymous_assignment_keeps_its_ids(desk):
    desk.collect({"anon_Xy3Zq_90001_x.ipynb": "work"})
    before = desk.submitted()
    assert "1 unchanged" in desk.collect({"tester_4101_90001_x.ipynb": "work"})
    assert desk.submitted() == before


def test_a_blackboard_receipt_places_a_file_that_lost_its_stem(desk):
    files = Blackboard().files(ON_TIME, EARLY, "work")
    receipt, notebook = files
    desk.collect({receipt: files[receipt].replace(notebook, "b12f.ipynb"), "b12f.ipynb": "work"})
    assert desk.submitted() == {f"on_time/{FILE}": "work"}


def test_attempts_are_ordered_by_time_and_not_by_name(desk):
    configure(desk.folder, 'c.Late.timezone = "America/New_York"')
    times = ["Sept 9, 2026 930 AM", "Oct 1, 2026 1205 AM", "Oct 1, 2026 1159 PM", "Oct 1, 2026 101 PM"]
    desk.collect({brightspace(7, "Lone Tester", when): when for when in times}, NAMESAKES)
    assert desk.submitted() == {f"s3/{FILE}": times[2], "s3/timestamp.txt": "2026-10-02 03:59:00.000000 UTC"}
    assert desk.kept() == sorted(times)


def test_a_time_with_no_zone_waits_for_one(desk):
    files = Blackboard().files(ON_TIME, EARLY, "work")
    assert "no time zone" in desk.collect(files)
    assert "on_time/timestamp.txt" not in desk.submitted()
    configure(desk.folder, 'c.Late.timezone = "Europe/Berlin"')
    assert "Receipts say EST" in desk.collect(files)
    configure(desk.folder, 'c.Late.download_timezone = "America/New_York"')
    assert "Receipts say" not in desk.collect(files)
    assert desk.submitted()["on_time/timestamp.txt"] == "2026-01-30 14:30:00.000000 UTC"


def test_a_student_cannot_supply_their_own_time(desk):
    inner = zipped({"timestamp.txt": "2020-01-01", FILE: "work"})
    assert "gives no time" in desk.collect({moodle("Lone Tester", 1).replace(FILE, "work.zip"): inner})
    assert set(desk.submitted()) == {f"lone-tester/{FILE}", "lone-tester/timestamp (handed in).txt"}


def test_a_stale_worksheet_does_not_date_a_newer_attempt(desk):
    configure(desk.folder, 'c.Late.timezone = "UTC"')
    sheet = (
        "Identifier,Full name,Grade,Last modified (submission)\nParticipant 1,Lone Tester,,2026-01-30 09:30\n"
    )
    desk.collect({moodle("Lone Tester", 1): "first"}, sheet)
    assert "lone-tester/timestamp.txt" in desk.submitted()
    assert "gives no time" in desk.collect({moodle("Lone Tester", 1): "second"}, sheet)
    assert desk.submitted() == {f"lone-tester/{FILE}": "second"}


def test_namesakes_are_listed_and_not_guessed(desk):
    files = {brightspace(1, "Twin Tester"): "twin", brightspace(3, "Lone Tester"): "lone"}
    said = desk.collect(files | {brightspace(4, "Not Enrolled"): "", "notes.txt": ""}, NAMESAKES)
    assert desk.submitted() == {f"s3/{FILE}": "lone"}
    assert all(words in said for words in ("s1 or s2", "not on the roster", "notes.txt"))
    desk.collect(files, "id,name,lms_user_id\ns1,Twin Tester,2\ns2,Twin Tester,1\n")
    assert desk.submitted() == {f"s3/{FILE}": "lone", f"s2/{FILE}": "twin"}


def test_two_senders_do_not_share_one_row(desk):
    desk.collect({brightspace(n, "Lone Tester"): "work" for n in (1, 2)}, NAMESAKES, ok=False)
    assert desk.submitted() == {}


def test_namesakes_with_no_roster_get_ids_of_their_own(desk):
    desk.collect({moodle("Twin Tester", 1): "one"})
    desk.collect({moodle("Twin Tester", 1): "one", moodle("Twin Tester", 2): "two"})
    assert desk.submitted() == {f"twin-tester/{FILE}": "one", f"twin-tester-2/{FILE}": "two"}


def test_another_assignments_worksheet_is_refused(desk):
    sheet = "Identifier,Full name,Grade\nParticipant 1,Other Person,\nParticipant 9,Lone Tester,\n"
    assert "worksheet of this one" in desk.collect({moodle("Lone Tester", 1): "work"}, sheet, ok=False)
    assert not (desk.folder / "attempts/people.json").exists()


def test_files_placed_by_hand_are_never_lost(desk):
    desk.write(f"submitted/on_time/{ASSIGNMENT}/{FILE}", "by hand")
    first = Blackboard().files(ON_TIME, EARLY, "first")
    assert "made way" in desk.collect(first)
    desk.write(f"submitted/on_time/{ASSIGNMENT}/{FILE}", "mended")
    assert "stay in submitted/" in desk.collect(first)
    assert list(desk.submitted().values()) == ["mended"]
    desk.collect(Blackboard().files(ON_TIME, LATER, "second"))
    assert list(desk.submitted().values()) == ["second"]
    assert desk.kept() == ["by hand", "first", "mended", "second"]


def test_work_placed_by_hand_with_a_later_time_stays(desk):
    configure(desk.folder, 'c.Late.timezone = "UTC"')
    desk.write(f"submitted/on_time/{ASSIGNMENT}/{FILE}", "emailed")
    desk.write(f"submitted/on_time/{ASSIGNMENT}/timestamp.txt", "2026-02-05 10:00:00 UTC")
    desk.collect(Blackboard().files(ON_TIME, EARLY, "first"))
    assert desk.submitted()[f"on_time/{FILE}"] == "emailed"


def test_an_interrupted_collect_is_finished_by_the_next(desk, monkeypatch):
    desk.collect(Brightspace().files(ON_TIME, EARLY, "first"))
    with monkeypatch.context() as patch:
        patch.setattr("shutil.copytree", lambda *_: os.close(-1))
        desk.collect(Brightspace().files(ON_TIME, LATER, "second"), ok=False)
    assert list(desk.submitted().values()) == ["first"]
    desk.collect(Brightspace().files(ON_TIME, LATER, "second"))
    assert (list(desk.submitted().values()), desk.kept()) == (["second"], ["first", "second"])


def test_a_plain_folder_keeps_nbgraders_timestamps_and_follows_no_link(desk, tmp_path):
    for name, text in {
        f"s1/{FILE}": "one",
        "s1/timestamp.txt": "2026-01-30 09:30",
        "s2.ipynb": "two",
    }.items():
        desk.write(f"inbox/{name}", text)
    desk.write(f"inbox/s1/.ipynb_checkpoints/{FILE}", "old")
    (desk.folder / "inbox/s1/link.ipynb").symlink_to(desk.write("private.txt", "private"))
    assert "is a link" in desk.run("collect", ASSIGNMENT, "inbox")
    stamp = "2026-01-30 09:30:00.000000 UTC"
    assert desk.submitted() == {f"s1/{FILE}": "one", "s1/timestamp.txt": stamp, "s2/s2.ipynb": "two"}


def test_escaping_paths_and_links_are_refused(desk):
    link = zipfile.ZipInfo("s1/link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    bad = {"../out.ipynb": "", "s1/../../out.ipynb": "", "s3\\..\\..\\out.ipynb": "", link: "roster.csv"}
    said = desk.collect(
        {f"s1/{FILE}": "one", "s2/work.zip": zipped({FILE: "two", "../out.ipynb": ""}), **bad}
    )
    assert desk.submitted() == {f"s1/{FILE}": "one", f"s2/{FILE}": "two"}
    assert (said.count("points outside"), said.count("is a link")) == (4, 1)
    assert not list(desk.folder.parent.rglob("out.ipynb"))


def test_one_students_oversized_or_nested_zip_is_left_closed(desk, monkeypatch):
    monkeypatch.setattr(archive, "STUDENT_ZIPS", archive.Allowance(megabytes=1, files=10))
    nested = zipped({FILE: "deep"})
    for _ in range(archive.MOST_ZIP_DEPTH):
        nested = zipped({"inner.zip": nested})
    said = desk.collect({"s1/big.zip": zipped({FILE: "0" * 2_000_000}), "s2/a.zip": nested, f"s3/{FILE}": ""})
    assert set(desk.submitted()) == {"s1/big.zip", "s2/inner.zip", f"s3/{FILE}"}
    assert all(words in said for words in ("more than 1 MB", "inside 3 other zips", "has no notebook"))


def test_an_oversized_or_broken_download_is_refused_whole(desk, monkeypatch):
    monkeypatch.setattr(archive, "DOWNLOAD", archive.Allowance(megabytes=1, files=3))
    assert "more than 1 MB" in desk.collect({f"s1/{FILE}": "0" * 2_000_000}, ok=False)
    assert "more than 3 files" in desk.collect({f"s{n}/{FILE}": "" for n in range(4)}, ok=False)
    cut = desk.write("cut.zip", zipped({f"s1/{FILE}": "one"})[:40])
    assert "incomplete" in desk.run("collect", ASSIGNMENT, cut, ok=False)
    assert desk.submitted() == {}


def test_names_in_utf8_without_the_zip_flag_are_read(desk):
    raw = zipped({moodle("XXXXXX", 1): "work"}).replace(b"XXXXXX", "测试".encode())
    desk.run("collect", ASSIGNMENT, desk.write("raw.zip", raw))
    assert desk.submitted() == {f"测试/{FILE}": "work"}


RENAMED = "Identifier,Full name,Status,Grade\nParticipant 1,Lone Tester,Submitted for grading,\n"
RENAMED += "Participant 2,Formal Name,Draft (not submitted),\n"


@pytest.mark.parametrize("collected_before", [False, True])
def test_a_moodle_id_places_a_student_whose_name_differs_in_the_worksheet(desk, collected_before):
    files = {moodle("Lone Tester", 1): "lone", moodle("Other Spelling", 2): "renamed"}
    if collected_before:
        desk.collect(files)
    assert "Other Spelling is Formal Name (2)" in desk.collect(files, RENAMED)
    assert "2 unchanged" in desk.collect(files)
    owner = "other-spelling" if collected_before else "formal-name"
    assert desk.submitted() == {f"lone-tester/{FILE}": "lone", f"{owner}/{FILE}": "renamed"}


def test_moodles_default_group_is_explained_and_its_drafts_are_listed(desk):
    files = {moodle("Lone Tester", 1): "a", moodle("Formal Name", 2): "b", moodle("Default group", 0): "c"}
    said = desk.collect(files, RENAMED)
    assert "students who are in no group" in said
    assert "never submitted (1). They are graded like the rest:\n  formal-name" in said


def test_the_first_two_numbers_in_a_canvas_name_are_its_ids(desk):
    desk.collect({"doejohn_12346_678902_12345678_001_hw.ipynb": "work"})
    assert desk.submitted() == {"doejohn-12346/12345678_001_hw.ipynb": "work"}
