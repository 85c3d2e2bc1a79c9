"""The hosts that serve Claude, each reached through the SDK's own client and variables."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings


class Host(NamedTuple):
    name: str
    client: str
    # What to check when it refuses the credentials, and when it cannot be reached.
    credentials: str
    address: str
    # Any of these shows that another tool is set up for it.
    signs: tuple[str, ...] = ()
    # The package that its extra installs.
    needs: str | None = None
    # Its client moves the model from the body to the address, and so cannot take ready bytes.
    edits_body: bool = False


HOSTS = {
    "anthropic": Host("Anthropic", "AsyncAnthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "bedrock": Host(
        "Amazon Bedrock",
        "AsyncAnthropicBedrock",
        "your AWS credentials and AWS_REGION",
        "ANTHROPIC_BEDROCK_BASE_URL",
        ("CLAUDE_CODE_USE_BEDROCK", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL"),
        "boto3",
        edits_body=True,
    ),
    "vertex": Host(
        "Google Vertex AI",
        "AsyncAnthropicVertex",
        "your Google Cloud credentials, ANTHROPIC_VERTEX_PROJECT_ID and CLOUD_ML_REGION",
        "ANTHROPIC_VERTEX_BASE_URL",
        ("CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_PROJECT_ID"),
        "google.auth",
        edits_body=True,
    ),
    "foundry": Host(
        "Microsoft Foundry",
        "AsyncAnthropicFoundry",
        "ANTHROPIC_FOUNDRY_API_KEY and ANTHROPIC_FOUNDRY_RESOURCE",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        ("CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_API_KEY"),
    ),
    "aws": Host(
        "Claude Platform on AWS",
        "AsyncAnthropicAWS",
        "your AWS credentials, AWS_REGION and ANTHROPIC_AWS_WORKSPACE_ID",
        "ANTHROPIC_AWS_BASE_URL",
        ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_WORKSPACE_ID"),
        "boto3",
    ),
}
VARIABLES = {
    "ANTHROPIC_AUTH_TOKEN": "auth token",
    "ANTHROPIC_PROFILE": "profile",
    "ANTHROPIC_FEDERATION_RULE_ID": "workload identity",
}


def host_name(settings: Settings) -> str:
    is_gateway = settings.provider == "anthropic" and settings.anthropic_base_url
    return "Your endpoint" if is_gateway else HOSTS[settings.provider].name


def is_direct(settings: Settings) -> bool:
    """No address is set, so no gateway can stand between."""
    return not (settings.anthropic_base_url or os.environ.get(HOSTS[settings.provider].address))


def find_credentials(settings: Settings) -> str | None:
    """The kind of credentials that the SDK would use, found without importing it."""
    if settings.provider != "anthropic":
        return f"{HOSTS[settings.provider].name} settings"
    if settings.anthropic_api_key:
        return "API key"
    for variable, kind in VARIABLES.items():
        if os.environ.get(variable):
            return kind
    default = "~/.config/anthropic"
    if sys.platform == "win32":
        default = os.path.join(os.environ.get("APPDATA", "~/AppData/Roaming"), "Anthropic")
    folder = Path(os.path.expanduser(os.environ.get("ANTHROPIC_CONFIG_DIR") or default))
    profiles = ("active_config", "configs/default.json")
    return "profile" if any(os.path.exists(folder / name) for name in profiles) else None


def other_host(settings: Settings) -> str | None:
    """Advice alone: where code goes is never taken from another tool's variables."""
    for provider, host in HOSTS.items() if settings.provider == "anthropic" else ():
        for sign in host.signs:
            if os.environ.get(sign, "").lower() not in ("", "0", "false"):
                return f"{sign} is set. To use {host.name}, set FOOTNOTE_PROVIDER={provider}."
    return None


def client_arguments(settings: Settings) -> dict[str, Any]:
    """Beyond these, each client reads its own variables."""
    provider, host = settings.provider, HOSTS[settings.provider]
    if host.needs and not (find_spec(host.needs.partition(".")[0]) and find_spec(host.needs)):
        raise FootnoteError(f"{host.name} needs an extra. Install footnote-lsp[{provider}].")
    if provider != "anthropic":
        return {}
    key, url, workspace = (
        settings.anthropic_api_key,
        settings.anthropic_base_url,
        settings.anthropic_workspace_id,
    )
    for name, value in (("API key", key), ("workspace id", workspace)):
        if value and not (value.isascii() and value.isprintable()):
            raise FootnoteError(
                f"The Anthropic {name} holds a character that no key has. Set it again."
            )
    # Some gateways look for the key under this name alone.
    headers = {"anthropic-workspace-id": workspace, "x-api-key": url and key}
    return {
        "api_key": key,
        # The SDK adds this path itself, and many gateways' docs show it.
        "base_url": url and re.sub(r"/v1(/messages)?/*$", "", url),
        "default_headers": {name: value for name, value in headers.items() if value},
    }


def model_id(model: str, settings: Settings, client: object) -> str:
    """Bedrock serves a model by an inference profile, which is taken near the user's region."""
    if settings.provider != "bedrock" or not model.startswith("claude-"):
        return model
    area = re.match(r"us-gov|us|eu", getattr(client, "aws_region", ""))
    return f"{area[0] if area else 'global'}.anthropic.{model}"
