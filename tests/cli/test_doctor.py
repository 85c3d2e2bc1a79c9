"""`footnote doctor`."""

from support.claude import KEY, Failure, Reply, Tool
from support.files import write
from support.git import commit_all
from support.lsp import Editor
from support.programs import footnote, footnote_json
from support.voyage import voyage  # noqa: F401


def test_all_is_tried_with_none_of_the_users_code(root, claude, voyage):  # noqa: F811
    claude.script(Reply(Tool("read", path="mail.py")))
    checks = footnote_json("doctor", cwd=commit_all(write(root, {"mail.py": "letter = 1"})))[
        "checks"
    ]
    assert {check["name"] for check in checks if check["outcome"] != "ok"} == {"Team"}
    assert "A tool round worked" in checks[1]["detail"]
    assert (len(claude.requests), len(voyage.requests)) == (3, 1)
    assert "letter" not in claude.requests[-1].text
    assert "mail.py" not in claude.requests[0].text


def test_a_failure_is_reported_without_secrets(project, claude):
    claude.script(Failure(401, f"Unknown key {KEY} at this gateway"))
    team = {"FOOTNOTE_TEAM_URL": "postgresql://app:swordfish9@/none?host=/nowhere"}
    result = footnote("doctor", cwd=project, env=team)
    assert result.returncode == 1
    assert "failed Claude" in result.stdout
    assert "failed Team" in result.stdout
    assert "at this gateway" in result.stdout
    assert KEY not in result.stdout + result.stderr
    assert "swordfish9" not in result.stdout + result.stderr


def test_an_editor_gets_the_report_and_the_models(project, claude):
    with Editor(project) as editor:
        assert "ok     Claude" in editor.command("doctor")["report"]
        offered = editor.command("models")
    assert offered["default"] in [model["id"] for model in offered["models"]]
