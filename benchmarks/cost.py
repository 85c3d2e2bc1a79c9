"""The billed input of one scripted conversation, by the prompt cache's documented rules.

python benchmarks/cost.py FLASK_CHECKOUT [--server FOOTNOTE ...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.claude import Claude, Reply, Text, Tool
from support.claude_cache import billed
from support.home import leave_home
from support.lsp import Editor
from support.programs import FOOTNOTE

# Each question, and the names that Claude looks up for it, one round each.
CONVERSATION = {
    "How is a request dispatched to its view?": ["full_dispatch_request", "make_response"],
    "Where are errors turned into responses?": ["handle_user_exception"],
    "How are sessions saved?": ["save_session", "should_set_cookie"],
    "Shorter, please.": [],
    "How do blueprints register their routes?": ["BlueprintSetupState", "add_url_rule"],
    "How is the configuration loaded from the environment?": ["from_prefixed_env"],
    "How does the command line find the app?": ["locate_app", "find_best_app"],
    "How are templates found?": ["DispatchingJinjaLoader", "create_jinja_environment"],
}


def measure(server: str, root: Path) -> float:
    with tempfile.TemporaryDirectory() as home, Claude() as claude:
        leave_home(home)
        with Editor(root, env=claude.env, command=[server, "lsp"]) as editor:
            editor.command("status", wait=True)
            conversation = None
            for question, names in CONVERSATION.items():
                rounds = ((Tool("definition", name=n), Tool("references", name=n)) for n in names)
                claude.script(*(Reply(*calls) for calls in rounds), Reply(Text("So. " * 300, 0)))
                answer = editor.command("ask", question=question, conversation=conversation)
                conversation = answer["conversation"]
    return float(billed(claude.requests))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--server", action="append", help="another installation to compare with")
    arguments = parser.parse_args()
    for server in (FOOTNOTE, *(arguments.server or ())):
        print(f"{measure(server, arguments.root.resolve()):>9,.0f} tokens billed: {server}")


if __name__ == "__main__":
    main()
