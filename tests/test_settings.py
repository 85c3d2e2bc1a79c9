import dataclasses
from pathlib import Path

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings, config_file, load_settings, variable_name
from footnote.base.wire import camel_case
from support.files import write


def configure(content):
    write(config_file().parent, {config_file().name: content})


def test_the_editor_wins_over_the_environment_and_that_over_the_file(monkeypatch):
    configure('model = "file"\neffort = "low"\nmax_tool_rounds = 2\n')
    monkeypatch.setenv("FOOTNOTE_MODEL", "environment")
    monkeypatch.setenv("FOOTNOTE_MAX_TOOL_ROUNDS", "3")
    settings = load_settings({"model": "editor", "effort": ""})
    assert (settings.model, settings.max_tool_rounds, settings.effort) == ("editor", 3, "low")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_config_file_may_be_saved_by_notepad(encoding):
    configure('# Modèle\r\nmodel = "mine"\r\n'.encode(encoding))
    assert load_settings().model == "mine"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("modle = 'x'", "does not know: modle"),
        ("effort = 'most'", "effort in"),
        ("= 1", "line 1"),
        ("maxFileMegabytes = inf", "maxFileMegabytes in"),
    ],
)
def test_a_bad_config_file_is_named(content, message):
    configure(content)
    with pytest.raises(FootnoteError, match=message):
        load_settings()


def test_a_server_keeps_the_other_settings_past_a_bad_one():
    problems = []
    settings = load_settings({"maxToolRounds": -1, "model": "mine"}, problems.append)
    assert (settings.model, settings.max_tool_rounds) == ("mine", Settings().max_tool_rounds)
    assert "footnote.maxToolRounds" in problems[0]


def test_secrets_are_not_shown():
    assert "hush" not in repr(Settings("hush", voyage_api_key="hush", team_url="hush"))


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    for setting in dataclasses.fields(Settings):
        assert f"| `{camel_case(setting.name)}` | `{variable_name(setting.name)}` |" in page
