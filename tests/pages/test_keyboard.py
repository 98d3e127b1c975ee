"""Marking from the keyboard, and slips of the hand, in Chromium and in Firefox."""

import pytest

from tests.pages.classroom import WHY
from tests.pages.tabs import FIREFOX, FirefoxTab, firefox

QUESTION = f"a_concepts/a_concepts/{WHY}"


@pytest.fixture(scope="module")
def firefox_driver():
    if not FIREFOX:
        pytest.skip("needs Firefox on PATH")
    with firefox() as driver:
        yield driver


@pytest.fixture(params=["chromium", "firefox"])
def start(request, server, folder, marker):
    """Call it for a tab at the question, or at one student's answer."""
    if request.param == "chromium":
        open_tab = request.getfixturevalue("tab")
        yield lambda student=None: open_tab(student=student)
        return
    ta = FirefoxTab(request.getfixturevalue("firefox_driver"), folder)

    def open_at(student=None):
        ta.sign_in(
            server.page(f"{QUESTION}/{marker().mark_of(student).grade_id if student else ''}"), "ta_one"
        )
        return ta

    yield open_at
    ta.forget()


def test_a_question_is_marked_from_the_keyboard(start):
    ta = start()
    first = ta.shown()
    assert "made_up" not in ta.run("document.body.innerHTML") and "token" not in ta.run("location.href")
    ta.press("1", "1", "Enter")
    assert "Give a score first" in ta.text("#toast") and first().score is None

    ta.press("1", "c", *"a u", "Enter")
    second = ta.shown()
    ta.press("1", "2", "Enter")
    assert (first().score, first().comment, second().score) == (1, "a u", 2)
    ta.press("u")
    assert second().score is None and ta.shown()() == second()
    ta.press("y")
    assert second().score == 2
    ta.press("0", "c", "ArrowDown", "Enter")
    third = ta.shown()
    ta.type("s1,5")
    ta.press("Enter")
    assert (second().score, second().comment, third().score) == (0, "a u", 1.5)

    ta.press(*["a", "Enter"] * 3)  # The blank answer is never visited.
    assert "This question is marked" in ta.text(".sheet")
    ta.press("Enter")
    ta.wait_for(f"!document.querySelector('#trail').innerText.includes('{WHY}')")


def test_words_go_into_the_comment_and_fire_no_shortcut(start):
    ta = start()
    first = ta.shown()
    ta.press("a", "c", *"Good.", "Enter")
    second = ta.shown()
    ta.click(".bank button")
    ta.type(" But you")
    assert ta.value("#comment") == "Good. But you"
    for words in ("use a rate", "Not so", "a good start", "ok"):
        ta.click(".unsaved button")
        ta.type(words)
        assert (ta.value("#comment"), ta.value("#score")) == (words, "")
    assert first().score == 2 and ta.shown()() == second()


def test_the_arrows_move_in_a_long_comment(start, marker):
    long = "A long comment, which takes more than one line of the box to show in full"
    marker("ta_two").save("made_up_2", score=1, comment=f"{long}, and then goes on")
    ta = start("made_up_1")
    ta.press("c")
    ta.type(long)
    ta.press("ArrowUp", "ArrowDown", "ArrowDown")
    assert ta.value("#comment") == long


def test_an_unticked_member_stays_out_of_the_group(start, marker):
    ta = start("made_up_1")
    ta.press("g")
    ta.click(odd_member(ta))
    ta.press(" ", "n", "g", "g", "a", "Enter")
    assert [marker().mark_of(f"made_up_{number}").score for number in (1, 2, 3)] == [2, 2, None]


def odd_member(ta):
    """The selector of the box beside the answer that says "also" for "never"."""
    place = ta.run(
        "[...document.querySelectorAll('.member')].findIndex((one) => one.innerText.includes('also'))"
    )
    return f".member:nth-of-type({place + 1}) input"


def test_a_deduction_comes_off_full_marks(start, marker):
    def add_deduction(lines):
        lines[1:] = [{"id": "", "text": "Wrong term", "points": -0.5}]

    marker().change_rubric(add_deduction)
    ta = start()
    mark = ta.shown()
    ta.press("a", "2", "Enter")
    assert mark().score == 1.5


def test_the_trail_the_place_and_drafts_outlast_a_save_and_a_reload(start):
    ta = start()
    seen = []
    for _ in range(3):
        seen.append(ta.shown()().grade_id)
        ta.press("1", "Enter")
    furthest = ta.shown()().grade_id
    ta.press("2", "c", *"Draft", "Escape", "k", "k", "k", "2", "Enter")
    assert ta.shown()().grade_id == furthest
    for grade_id in reversed(seen):
        ta.press("ArrowLeft")
        ta.reload()
        assert ta.shown()().grade_id == grade_id
    ta.press("j", "j", "j")
    assert (ta.value("#comment"), ta.value("#score"), ta.shown()().score) == ("Draft", "1", None)
    assert "Unsaved" in ta.text(".panel")


def test_escape_in_the_rubric_editor_loses_nothing(start):
    ta = start()
    ta.press("r")
    ta.type("Changed ")
    ta.press("Escape")
    ta.wait_for("document.querySelector('#toast').innerText.includes('kept')")
    ta.reload()
    ta.press("r")
    assert "Changed " in ta.value("dialog input") and "Unsaved" in ta.text("dialog")
    assert "Changed" not in ta.text(".lines")
