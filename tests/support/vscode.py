"""The packaged extension in code-server, driven through Chromium as a user would drive it."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from support.files import write
from support.home import home_variables
from support.programs import require

CLIENT = Path(__file__).parents[2] / "clients" / "vscode"
TIMEOUT_MS = int(os.environ.get("WAIT_SECONDS", 120)) * 1000
PANEL = 'iframe.webview[src*="extensionId=footnote.footnote"]'
QUIET_WINDOW = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    # What an earlier step started may take the focus late.
    "workbench.quickOpen.closeOnFocusLost": False,
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "workbench.editor.useModal": "off",
    "terminal.integrated.commandsToSkipShell": ["runCommands"],
    "terminal.integrated.gpuAcceleration": "off",
    # The built-in extensions would otherwise try the network.
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "typescript.disableAutomaticTypeAcquisition": True,
}
# One key puts the window back as it was, which is far quicker than the Command Palette.
RESET = [
    *("footnoteEditor.stop", "workbench.action.closeQuickOpen", "workbench.action.closePanel"),
    *["workbench.action.revertAndCloseActiveEditor"] * 6,
    *("notifications.clearAll", "footnoteEditor.newConversation"),
]
KEYS = [{"key": "f6", "command": "runCommands", "args": {"commands": RESET}}]


def build_vsix(folder):
    npm, vsix = require("npm"), folder / "footnote.vsix"
    if not (CLIENT / "node_modules").exists():
        subprocess.run([npm, "install", "--no-audit", "--no-fund"], cwd=CLIENT, check=True)
    subprocess.run([npm, "run", "package", "--", "--out", vsix], cwd=CLIENT, check=True)
    return vsix


class CodeServer:
    """Keeps everything under `home`, and sees only the programs in the folders of `path`."""

    def __init__(self, home, path, env=None):
        prefix = Path(require("code-server")).resolve().parents[1]
        self.home, self.data = home, home / "data"
        # On an older Node the window opens, but no extension starts.
        self._command = [
            prefix / "bin" / "node",
            prefix / "share" / "code-server" / "out" / "node" / "entry.js",
            *("--user-data-dir", self.data, "--extensions-dir", home / "extensions"),
        ]
        self._env = {
            **home_variables(home),
            "PATH": os.pathsep.join(map(str, path)),
            "EXTENSIONS_GALLERY": "{}",
            # Stops it from taking PATH from a login shell.
            "VSCODE_CLI": "1",
        } | (env or {})
        files = {"settings.json": QUIET_WINDOW, "keybindings.json": KEYS}
        write(self.data / "User", {name: json.dumps(value) for name, value in files.items()})
        self._settings = {}

    def install(self, vsix):
        subprocess.run([*self._command, "--install-extension", vsix], env=self._env, check=True)

    def configure(self, settings):
        """Adds to the settings so far. None takes one away."""
        self._settings = {k: v for k, v in (self._settings | settings).items() if v is not None}
        write(self.data, {"Machine/settings.json": json.dumps(self._settings)})

    @contextmanager
    def serving(self):
        options = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check"
        options += " --disable-proxy --disable-workspace-trust"
        process = subprocess.Popen(
            [*self._command, *options.split()],
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.process = psutil.Process(process.pid)
        # Its output is a few lines, so it cannot fill the pipe once nobody reads.
        with process:
            try:
                lines = (re.search(r"listening on (http://\S+)", line) for line in process.stdout)
                yield next(match[1] for match in lines if match)
            finally:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def window(url, workspace, **page_options):
    chromium = require("chromium")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic", only_loopback]
        )
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **page_options)
        page.set_default_timeout(TIMEOUT_MS)
        opened = Window(page, url)
        opened.load(f"folder={workspace}")
        yield opened


class Window:
    def __init__(self, page, url):
        self.page, self._url = page, url
        self.status = page.locator('[id="footnote.footnote.status"]')
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.typing = page.locator(".editor-group-container .monaco-editor.focused")
        self.tabs = page.locator(".tabs-container .tab")
        self.tab = page.locator(".tab.active")
        self.code = page.locator(".editor-group-container .view-lines:visible")
        self.hover = page.locator(".monaco-editor .monaco-hover:visible")
        self.input = page.locator(".quick-input-box input")
        self.rows = page.locator(".quick-input-list .monaco-list-row")
        self.toasts = page.locator(".notification-toast")
        frame = page.frame_locator(f"{PANEL}.ready")
        self.panel = frame.frame_locator("#active-frame")
        self.box = self.panel.get_by_role("textbox", name="Question")
        self.turns = self.panel.locator(".turn")
        self.answer = self.turns.last
        self.retry = self.answer.get_by_role("button", name="Retry", exact=True)
        self.chips = self.panel.locator(".composer .added .chip")

    def load(self, query):
        """`query` is "folder=…", "workspace=…", or "ew=true" for an empty window."""
        self.query = query
        self.page.goto(f"{self._url}?{query}")
        self.wait_for_status("Ready")

    def reset(self):
        """No file is open, the conversation is new, and the keyboard is in the question box."""
        if not self.page.locator(PANEL).count():
            self.run("Footnote: New Conversation")
            expect(self.box).to_be_focused()
        with self.composing():
            self.page.keyboard.press("F6")
        expect(self.tabs).to_have_count(0)
        self.box.fill("")

    def wait_for_status(self, text):
        expect(self.status).to_have_attribute("aria-label", re.compile(text))

    @contextmanager
    def restarting(self):
        """Waits for a new server. The status item is watched, because a start can be brief."""
        self.status.evaluate("""item => {
            window.restarted = false;
            new MutationObserver((_, observer) => {
                if (!item.ariaLabel.includes("Starting")) return;
                window.restarted = true;
                observer.disconnect();
            }).observe(item, {attributes: true});
        }""")
        yield
        self.page.wait_for_function("() => window.restarted")
        self.wait_for_status("Ready")

    def pick(self, text, row):
        """`text` is ">command", a file's name or ":line"."""
        self.page.locator(".command-center-center").click()
        self.input.fill(text)
        # Rows move as results arrive, so a click could land on another one.
        wanted = self.rows.filter(has=self.page.get_by_text(row, exact=True)).first
        wanted.wait_for()
        while "focused" not in wanted.get_attribute("class"):
            self.input.press("ArrowDown")
        self.input.press("Enter")

    def run(self, command):
        self.pick(f">{command}", command)

    def open(self, name, line):
        self.pick(f"{name}:{line}", name)
        self.expect_at(name, line)

    def expect_at(self, name, line):
        expect(self.tab).to_contain_text(name)
        expect(self.cursor).to_contain_text(f"Ln {line},")
        # The cursor may have been there already, and keys would still go elsewhere.
        expect(self.typing).to_be_visible()

    def expect_selected(self, name, line, text):
        """Exactly this text is selected, from the start of that line."""
        expect(self.tab).to_contain_text(name)
        expect(self.cursor).to_have_text(f"Ln {line}, Col 1 ({len(text)} selected)")

    def insert_above(self, name, count):
        """Adds that many lines at the top of the file, without saving."""
        self.open(name, 1)
        self.page.keyboard.insert_text("".join(f"# added {n}\n" for n in range(count)))
        expect(self.cursor).to_contain_text(f"Ln {count + 1},")

    def marker(self, number):
        return self.answer.get_by_role("link", name=f"Footnote {number}:").first

    def toast(self, text):
        return self.toasts.filter(has_text=text)

    def copied(self, part):
        """The clipboard's text, once it holds `part`."""
        # `wait_for_function` would take the promise for a true value.
        return self.page.evaluate(
            """async ([part, end]) => {
                for (end += Date.now(); ; await new Promise((go) => setTimeout(go, 50))) {
                    const text = await navigator.clipboard.readText().catch(() => "");
                    if (text.includes(part) || Date.now() > end) return text;
                }
            }""",
            [part, TIMEOUT_MS],
        )

    def set_key(self, name, value):
        self.run("Footnote: Set Keys")
        self.rows.filter(has_text=name).click()
        with self.restarting():
            self.enter_key(name, value)

    def enter_key(self, name, value):
        box = self.page.locator(".quick-input-box").get_by_placeholder(name)
        box.fill(value)
        box.press("Enter")

    def ask(self, question, status="complete"):
        self.box.fill(question)
        with self.answering(status):
            self.box.press("Enter")

    def ask_about(self, name, line, question, status="complete"):
        self.open(name, line)
        self.press_ask_key()
        self.ask(question, status)

    def press_ask_key(self):
        with self.composing():
            self.page.keyboard.press("Control+K")
            self.page.keyboard.press("A")

    @contextmanager
    def answering(self, status="complete"):
        """Waits for a turn that was not there before."""
        self.turns.evaluate_all("turns => turns.forEach((turn) => turn.classList.add('old'))")
        yield
        expect(self.panel.locator(".turn:not(.old)")).to_have_attribute("data-status", status)

    @contextmanager
    def composing(self):
        """The box can have the focus before the panel is told what the question is about."""
        self.box.evaluate("""box => {
            delete box.dataset.told;
            onmessage = ({data}) => data.type === "compose" && (box.dataset.told = "yes");
        }""")
        yield
        expect(self.box).to_have_attribute("data-told", "yes")
        expect(self.box).to_be_focused()

    def begin(self, command="Footnote: New Conversation"):
        with self.composing():
            self.run(command)

    def reopen(self, title):
        self.run("Footnote: Show History")
        with self.composing():
            self.rows.filter(has_text=title).click()

    def save(self):
        unsaved = self.page.locator(".tab.dirty")
        expect(unsaved).to_have_count(1)
        self.page.keyboard.press("Control+S")
        expect(unsaved).to_have_count(0)
