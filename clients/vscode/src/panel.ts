/** The extension's side of the panel, which shows the state and reports what the user does. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { type FromPanel, PANEL_COMMANDS, type ToPanel, type Turn } from "../common/messages";
import type { Conversations } from "./conversations";
import type { Draft } from "./draft";
import { activeEditor, nameOf, spanOf } from "./editors";
import { runCommand, showError, tell } from "./notify";
import { openTarget } from "./opening";
import type { Server } from "./server";
import type { Setup } from "./setup";
import { fileSubject } from "./subjects";

const VIEW = "footnoteEditor.panel";
// Text arrives faster than anyone reads.
const UPDATE_DELAY_MS = 30;
const REFRESH_DELAY_MS = 700;
const OFFERED_FILES = 8;

export class Panel implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** What the page has been told. Unset until it is ready. */
  private told: { turns: Turn[]; draft?: string; banner?: string } | undefined;
  private pendingCompose: ToPanel | undefined;
  private updateTimer: NodeJS.Timeout | undefined;
  private refreshTimer: NodeJS.Timeout | undefined;
  private readonly offeredFiles = new Map<string, string>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly setup: Setup,
    private readonly conversations: Conversations,
    private readonly draft: Draft,
  ) {
    const webviewOptions = { retainContextWhenHidden: true };
    const changes: vscode.Event<unknown>[] = [
      ...[server, setup, conversations, draft].map(({ onChange }) => onChange),
      vscode.window.onDidChangeActiveTextEditor,
      vscode.window.onDidChangeTextEditorSelection,
    ];
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(VIEW, this, { webviewOptions }),
      ...changes.map((on) =>
        on(() => (this.updateTimer ??= setTimeout(() => this.update(), UPDATE_DELAY_MS))),
      ),
      server.onChange(() => this.refreshSoon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme !== "output") this.refreshSoon();
      }),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const dist = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    this.view = view;
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((message) => this.receive(message).catch(showError));
    view.onDidChangeVisibility(() => this.refreshSoon());
    view.onDidDispose(() => (this.view = this.told = undefined));
  }

  /** Shows the panel with the keyboard in its question box. */
  async compose(suggestion?: string): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    this.pendingCompose = { type: "compose", suggestion };
    this.update();
  }

  private async receive(message: FromPanel): Promise<unknown> {
    const { draft, server } = this;
    const { shown } = this.conversations;
    switch (message.type) {
      case "ready":
        this.told = { turns: [] };
        return this.update();
      case "ask":
        return shown.ask(draft.take(message.question));
      case "stop":
        return shown.stop();
      case "retry":
        return runCommand("retry");
      case "recall": {
        const { subjects = [] } = shown.lastRequest ?? draft.last ?? {};
        return draft.set({ withSelection: false, subjects });
      }
      case "toggleSelection":
        return draft.set({ withSelection: !draft.parts.withSelection });
      case "removeChip":
        return draft.set({ subjects: draft.parts.subjects.toSpliced(message.index, 1) });
      case "findFiles":
        return this.offerFiles(message.query);
      case "addFile": {
        const uri = this.offeredFiles.get(message.path);
        return uri && draft.add(fileSubject(vscode.Uri.parse(uri), message.path));
      }
      case "open":
        return openTarget(server, shown, message.turn, message.target);
      case "browse": {
        const { references = [] } = shown.turns.find(({ id }) => id === message.turn) ?? {};
        const link = references.find(({ number }) => number === message.number)?.permalink;
        return link && vscode.env.openExternal(vscode.Uri.parse(link, true));
      }
      case "share": {
        const { markdown, notices } = await server.call("markdown", { id: message.turn });
        if (notices.length > 0) tell("info", `The answer is copied. ${notices.join(" ")}`);
        return vscode.env.clipboard.writeText(markdown);
      }
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "command": {
        const { command, argument } = message.remedy;
        return PANEL_COMMANDS.includes(command) && runCommand(command, argument);
      }
    }
  }

  private async offerFiles(query: string): Promise<void> {
    const { files } = await this.server
      .call("files", { query, limit: OFFERED_FILES })
      .catch(() => ({ files: [] }));
    for (const { path, uri } of files) this.offeredFiles.set(path, uri);
    this.post({ type: "files", query, paths: files.map(({ path }) => path) });
  }

  /** Tells the page what has changed. */
  private update(): void {
    clearTimeout(this.updateTimer);
    this.updateTimer = undefined;
    const { told } = this;
    if (!told) return;
    const { turns } = this.conversations.shown;
    if (turns !== told.turns) {
      this.post({ type: "turns", turns: turns.map((turn) => changesTo(turn, told.turns)) });
      told.turns = turns;
    }
    const banner = { type: "banner", advice: this.setup.obstacle } as const;
    for (const message of [this.draftMessage(), banner]) {
      const text = JSON.stringify(message);
      if (told[message.type] !== text) this.post(message);
      told[message.type] = text;
    }
    if (this.pendingCompose) this.post(this.pendingCompose);
    this.pendingCompose = undefined;
  }

  private draftMessage(): ToPanel & { type: "draft" } {
    const { withSelection, subjects, model } = this.draft.parts;
    const editor = activeEditor();
    const draft = {
      selection: editor ? nameOf(editor.document, spanOf(editor.selection)) : null,
      withSelection,
      chips: subjects.map(({ kind, label }) => ({ kind, label })),
      model: model ?? this.setup.model ?? null,
      modelIsChosen: model !== undefined,
      lastQuestion: (this.conversations.shown.turns.at(-1) ?? this.draft.last)?.question ?? null,
    };
    return { type: "draft", draft };
  }

  private refreshSoon(): void {
    clearTimeout(this.refreshTimer);
    if (!this.view?.visible) return;
    this.refreshTimer = setTimeout(() => this.conversations.shown.refresh(), REFRESH_DELAY_MS);
  }

  private post(message: ToPanel): void {
    void this.view?.webview.postMessage(message);
  }
}

function changesTo(turn: Turn, told: Turn[]): Partial<Turn> & { id: string } {
  const before = told.find(({ id }) => id === turn.id);
  const fields = Object.entries(turn).filter(
    ([name, value]) => before?.[name as keyof Turn] !== value,
  );
  return { ...Object.fromEntries(fields), id: turn.id };
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const own = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name));
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Footnote</title>
<link rel="stylesheet" nonce="${nonce}" href="${own("panel.css")}">
</head>
<body><script nonce="${nonce}" src="${own("panel.js")}"></script></body>
</html>`;
}
