"""Every setting, in one typed model: from the editor, else the environment, else the config file.

Nothing here is read from a workspace, so a repository cannot choose a key or an endpoint.
"""

import codecs
import dataclasses
import os
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable, decode
from footnote.base.wire import camel_case

Count = Annotated[int, msgspec.Meta(gt=0)]
Amount = Annotated[float, msgspec.Meta(gt=0, le=1e9)]

# The vendors' SDKs have already named these variables. The rest are FOOTNOTE_<NAME>.
VENDOR_PREFIXES = ("anthropic_", "voyage_api_key", "voyage_base_url")
NO_HISTORY = "Git history is turned off, by the setting gitHistory (FOOTNOTE_GIT_HISTORY)."
NO_TEAM = "No team database is set. Set FOOTNOTE_TEAM_URL to use one."


@dataclass(frozen=True)
class Settings:
    anthropic_api_key: str | None = field(default=None, repr=False)
    anthropic_base_url: str | None = None
    anthropic_workspace_id: str | None = None
    provider: Literal["anthropic", "bedrock", "vertex", "foundry", "aws"] = "anthropic"
    model: str = "claude-sonnet-5-5"
    effort: Literal["low", "medium", "high", "xhigh", "max"] = "medium"
    max_answer_tokens: Count = 16_000
    max_tool_rounds: Annotated[int, msgspec.Meta(ge=0)] = 6
    silence_seconds: Amount = 100
    context_characters: Count = 32_000
    git_history: bool = True
    dependencies: bool = True

    voyage_api_key: str | None = field(default=None, repr=False)
    voyage_base_url: str | None = None
    embedding_model: str = "voyage-code-4"
    rerank_model: str | None = None
    upload_cap_tokens: Count = 10_000_000
    voyage_deadline_seconds: Amount = 1.5

    team_url: str | None = field(default=None, repr=False)
    team_deadline_seconds: Amount = 2.0

    include: tuple[str, ...] = ()
    legacy_encoding: str | None = None
    local_model: str | None = None
    max_file_megabytes: Amount = 10
    max_workspace_files: Count = 500_000
    max_workspace_megabytes: Amount = 4_000
    cache_megabytes: Amount = 4_000

    @property
    def max_file_bytes(self) -> int:
        return int(self.max_file_megabytes * 1_000_000)


def _refuse(problem: str) -> None:
    raise FootnoteError(problem) from None


def load_settings(
    editor: Mapping[str, Any] | None = None, on_error: Callable[[str], None] = _refuse
) -> Settings:
    """`editor` holds the editor's `footnote.*` values, in camelCase. Empty values are unset.

    If `on_error` returns, the bad value is passed over and the other settings still hold.
    """
    from_file = _read_config_file(on_error)
    values: dict[str, Any] = {}
    for setting in dataclasses.fields(Settings):
        key, variable = camel_case(setting.name), variable_name(setting.name)
        sources = (
            (f"The setting footnote.{key}", (editor or {}).get(key)),
            (variable, os.environ.get(variable)),
            (f"{key} in {config_file()}", from_file.get(key)),
        )
        for source, value in sources:
            value = value.strip() if isinstance(value, str) else value
            if value in (None, "", []):
                continue
            if setting.name == "include" and isinstance(value, str):
                value = [pattern.strip() for pattern in value.split(",")]
            try:
                value = msgspec.convert(value, setting.type, strict=False)
                values[setting.name] = (
                    _encoding(value) if setting.name == "legacy_encoding" else value
                )
            except (msgspec.ValidationError, LookupError) as error:
                on_error(f"{source} is not valid: {error}.")
            else:
                break
    return Settings(**values)


def _encoding(name: str) -> str:
    """Its usual name. Python also has codecs, such as base64, that give no text."""
    with suppress(ValueError):
        "x".encode(name)
        return codecs.lookup(name).name
    raise LookupError("it is no encoding")


def variable_name(setting: str) -> str:
    return (setting if setting.startswith(VENDOR_PREFIXES) else f"footnote_{setting}").upper()


def config_file() -> Path:
    return platformdirs.user_config_path("footnote", appauthor=False) / "config.toml"


def _read_config_file(on_error: Callable[[str], None]) -> dict[str, Any]:
    path = config_file()
    try:
        table = tomllib.loads(decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, Unreadable, tomllib.TOMLDecodeError) as error:
        on_error(f"Cannot read {path}: {error}.")
        return {}
    values = {camel_case(key): value for key, value in table.items()}
    known = {camel_case(setting.name) for setting in dataclasses.fields(Settings)}
    if unknown := sorted(values.keys() - known):
        on_error(f"{path} has a setting that Footnote does not know: {unknown[0]}.")
    return values
