"""The marking page in Chromium, used as a TA would."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from graders.course.folder import Course
from graders.course.gradebook.book import Book
from tests.pages.classroom import COUNTS, SCRIPT, WHY

expect.set_options(timeout=10_000)


class Tab:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def press(self, *keys):
        for key in keys:
            expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")
            self.page.keyboard.press(key)
        if not self.page.locator("dialog").count():
            self.page.locator("body[aria-busy=false], dialog").first.wait_for()

    def shown(self):
        """The mark of the answer on screen, as a function that reads it afresh."""
        grade_id = self.page.locator(".answer").get_attribute("data-id")

        def read():
            with Book(Course(self.folder)) as book:
                return next(book.marks(grade_id=grade_id))

        return read


@pytest.fixture
def tab(browser, server, folder, marker):
    faults = []

    def open_tab(name="ta_one", student=None, item=WHY, assignment="a_concepts", place=None):
        page = stack.enter_context(browser.new_context()).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        answer = marker(item=item, assignment=assignment).mark_of(student).grade_id if student else ""
        page.goto(server.page(f"{assignment}/{assignment}/{item}/{answer}" if place is None else place))
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        page.locator(".marking, .browse, .overview").wait_for()
        return Tab(page, folder)

    with ExitStack() as stack:
        yield open_tab
    assert not faults


def test_a_question_is_marked_from_the_keyboard(tab):
    ta = tab(place="")
    expect(ta.page.locator(".queue")).to_contain_text("a_concepts")
    ta.page.get_by_role("link", name="29.1").first.click()
    first = ta.shown()
    assert "made_up" not in ta.page.content() and "token" not in ta.page.url
    ta.press("Enter")
    expect(ta.page.locator("#toast")).to_contain_text("Give a score first")
    assert first().score is None

    ta.press("1", "c", *"a u", "Enter")
    second = ta.shown()
    ta.press("1", "2", "Enter")
    assert (first().score, first().comment, second().score) == (1, "a u", 2)
    ta.press("u")
    assert second().score is None and ta.shown()() == second()
    ta.press("0", "c", "ArrowDown", "Enter")
    third = ta.shown()
    ta.press("s", *"1,5", "Enter")
    assert (second().score, second().comment, third().score) == (0, "a u", 1.5)

    ta.press(*["a", "Enter"] * 3)  # The blank answer is never visited.
    expect(ta.page.locator(".sheet")).to_contain_text("This question is marked")
    ta.press("Enter")
    expect(ta.page.locator("#trail")).not_to_contain_text(WHY)


def test_a_changed_rubric_line_says_how_many_it_affects_and_then_rescores(tab, marker):
    other = marker("ta_two")
    other.save("made_up_1", "made_up_2", ticks=["1", "2"])
    ta = tab()
    ta.press("r")
    ta.page.get_by_label("Points").first.fill("0.25")
    ta.page.keyboard.press("Enter")
    expect(ta.page.locator(".impact")).to_contain_text("2 marked answers. Scores: 0 up, 2 down")
    assert other.mark_of("made_up_1").score == 2
    ta.page.get_by_role("button", name="Save and rescore 2 answers").click()
    expect(ta.page.locator(".line").first).to_contain_text("+0.25")
    assert other.mark_of("made_up_1").score == 1.25


@pytest.mark.parametrize(("choice", "score"), [("Keep theirs", 2), ("Replace with mine", 1)])
def test_two_tas_get_different_answers_and_a_collision_is_shown(tab, choice, score):
    one, two = tab(), tab("ta_two")
    contested = one.shown()
    assert contested() != two.shown()()
    two.page.evaluate("id => location.hash += id", contested().grade_id)
    expect(two.page.locator(".warning")).to_have_text("ta_one has this answer open.")
    one.press("a", "Enter")
    two.press("1", "Enter")
    expect(two.page.locator("dialog")).to_contain_text("ta_one")
    assert contested().score == 2
    two.page.get_by_role("button", name=choice).click()
    expect(two.page.locator(".answer")).not_to_have_attribute("data-id", contested().grade_id)
    assert contested().score == score


@pytest.mark.parametrize("item", [WHY, COUNTS])
def test_a_script_in_an_answer_or_an_output_is_text(tab, item):
    ta = tab(student="made_up_script", item=item)
    expect(ta.page.locator(".answer")).to_contain_text(SCRIPT)
    assert ta.page.locator(".answer :is(script, img, a)").count() == 0
    ta.press("p")
    expect(ta.page.frame_locator("iframe").locator(f"#item-{item}")).to_contain_text(SCRIPT)
    assert ta.page.title() == f"{item} · Marking"


def test_near_identical_answers_are_read_and_marked_together(tab, marker):
    ta = tab(student="made_up_1")
    ta.press("g")
    expect(ta.page.locator(".member")).to_have_count(2)
    ta.page.locator(".member", has=ta.page.locator("ins", has_text="also")).get_by_role("checkbox").uncheck()
    ta.press("a", "Enter")
    assert [marker().mark_of(f"made_up_{number}").score for number in (1, 2, 3, 4)] == [2, 2, None, None]


def test_an_automatic_mark_is_found_by_its_diagnosis_and_overridden_with_a_reason(tab):
    ta = tab(item=COUNTS)
    ta.page.locator(".diagnosis", has_text="swapped").locator(".tile").click()
    mark = ta.shown()
    ta.press("a", "Enter")
    expect(ta.page.locator("#toast")).to_contain_text("reason")
    ta.press(*"Fair", "Enter")
    assert (mark().student, mark().score, mark().comment) == ("made_up_script", 4, "Fair")


def test_plots_are_shown_beside_the_reference(tab):
    page = tab(item="ex29_24_plot", assignment="e_extension").page
    for picture in (".brief img", ".tile img"):
        expect(page.locator(picture)).not_to_have_js_property("naturalWidth", 0)


def test_a_mark_that_was_begun_outlasts_a_skip_and_a_lost_connection(tab):
    ta = tab()
    mark = ta.shown()
    ta.press("2", "j", "k")
    ta.page.context.set_offline(True)
    ta.press("Enter")
    expect(ta.page.locator("#toast")).to_contain_text("does not answer")
    ta.page.context.set_offline(False)
    ta.press("Enter")
    assert mark().score == 1


def test_a_mark_that_was_begun_does_not_overwrite_one_given_meanwhile(tab, marker):
    ta = tab(student="made_up_1")
    ta.press("2", "j")
    marker("ta_two").save("made_up_1", score=2)
    ta.press("k", "Enter")
    expect(ta.page.locator("dialog")).to_contain_text("ta_two")
    assert marker().mark_of("made_up_1").score == 2


def test_the_cookie_alone_changes_nothing(tab, server):
    page = tab().page
    assert (
        page.evaluate("url => fetch(url, {method: 'POST', body: '{}'}).then(r => r.status)", "api/undo")
        == 403
    )
