import json

import pytest

from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.marking import ensure_marking_tables
from tests.pages.classroom import WHY
from tests.pages.serving import serving
from tests.support import marks_of, workbook

QUESTION = {"assignment": "a_concepts", "notebook": "a_concepts", "item": WHY, "tab": "one"}
NAME = {"X-Marker": "ta_one"}


def test_nothing_is_given_without_the_token_or_to_another_origin(folder, server):
    plot = marks_of(folder, "made_up_1")["ex29_24_plot"].grade_id
    for path, body in [
        ("overview", None),
        (f"feedback/{plot}", None),
        (f"picture/{plot}/0", None),
        ("question", QUESTION),
    ]:
        address = f"workbook/api/{path}"
        assert server.fetch(address, body, **NAME)[0] == 200
        assert server.fetch(address, body, signed_in=False, **NAME)[0] == 403
        assert server.fetch(address, body, Origin="http://other.invalid", **NAME)[0] == 404
        assert server.fetch(address, body, Host="other.invalid", **NAME)[0] == 403
    assert b"password_input" in server.fetch("workbook/", signed_in=False)[1]


@pytest.mark.parametrize(
    "path", ["api/kernels", "api/terminals", "api/sessions", "api/contents", "files/gradebook.db", "lab"]
)
def test_the_token_opens_no_kernel_terminal_or_file(server, path):
    assert server.fetch(path)[0] == 404


def test_a_change_needs_the_markers_name(server):
    status, content = server.fetch("workbook/api/undo", QUESTION)
    assert status == 400 and b"your name" in content


def test_in_a_server_with_real_users_the_login_is_the_markers_name(folder, tmp_path):
    (tmp_path / "hub_like.py").write_text(
        "from jupyter_server.auth import IdentityProvider, User\n"
        "class Named(IdentityProvider):\n"
        "    def generate_anonymous_user(self, handler):\n"
        "        return User('signed_in_ta')\n"
        "c.ServerApp.identity_provider_class = Named\n"
        "c.ServerApp.base_url = '/user/signed_in_ta/'\n"
        "c.ServerApp.jpserver_extensions = {'graders.review': True}\n"
        f"c.WorkbookReview.course = {str(folder)!r}\n"
    )
    command = ("jupyter-server", "--allow-root", "--config=hub_like.py")
    with serving(tmp_path, command, "/user/signed_in_ta/") as server:
        asked = QUESTION | {"id": marks_of(folder, "made_up_1", "a_concepts")[WHY].grade_id}
        answer = json.loads(server.fetch("workbook/api/open", asked)[1])["answer"]
        save = QUESTION | {"answers": [answer], "score": 1, "comment": "", "rubric": ""}
        assert (
            json.loads(server.fetch("workbook/api/save", save, **NAME)[1])["answers"][0]["who"]
            == "signed_in_ta"
        )


def test_it_does_not_start_without_a_token(folder):
    refused = workbook(
        folder, "review", "--no-browser", "--port=0", "--", "--IdentityProvider.token=", ok=False
    )
    assert "without a token" in refused.stderr


def test_tables_from_a_newer_version_are_left_alone(folder):
    with Book(Course(folder)) as book:
        ensure_marking_tables(book)
        book.db.execute("UPDATE workbook_format SET version = 99 WHERE part = 'marking'")
        with pytest.raises(WorkbookError, match="newer"):
            ensure_marking_tables(book)
