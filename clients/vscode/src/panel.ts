/** The extension's side of the panel. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { shortLocation } from "../common/labels";
import { type FromPanel, PANEL_COMMANDS, type Target, type ToPanel } from "../common/messages";
import type { Conversation } from "./conversation";
import { showError } from "./notify";
import { activePlace, linesOf, openLines } from "./places";
import type { Server } from "./server";

const VIEW = "footnoteEditor.panel";
const REFRESH_DELAY_MS = 700;

export class Panel implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private ready = false;
  private pendingCompose: ToPanel | undefined;
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly conversation: Conversation,
  ) {
    const webviewOptions = { retainContextWhenHidden: true };
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(VIEW, this, { webviewOptions }),
      conversation.onChange((message) => this.post(message)),
      server.onChange(() => {
        this.post({ type: "server", state: server.state });
        this.refreshSoon();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.postSelection()),
      vscode.window.onDidChangeTextEditorSelection(() => this.postSelection()),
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
    view.onDidDispose(() => {
      this.view = undefined;
      this.ready = false;
    });
  }

  /** Shows the panel with the keyboard in its question box. */
  async compose(withSelection: boolean): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    const message: ToPanel = { type: "compose", withSelection };
    if (this.ready) this.post(message);
    else this.pendingCompose = message;
  }

  private async receive(message: FromPanel): Promise<unknown> {
    switch (message.type) {
      case "ready":
        return this.replay();
      case "ask": {
        const place = message.withSelection ? activePlace() : undefined;
        return this.conversation.ask({ question: message.question, ...place });
      }
      case "stop":
        return this.conversation.stop();
      case "retry":
        return this.conversation.retry();
      case "open":
        return this.open(message.turn, message.target);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "command":
        if (!PANEL_COMMANDS.includes(message.command)) return;
        return vscode.commands.executeCommand(`footnoteEditor.${message.command}`);
    }
  }

  private async open(id: string, target: Target): Promise<void> {
    await this.conversation.refresh();
    const turn = this.conversation.turns.find((turn) => turn.id === id);
    const lines =
      target.list === "references"
        ? turn?.references.find(({ number }) => number === target.number)
        : target.list === "passages"
          ? turn?.passages[target.index]
          : turn?.anchor;
    if (lines) await openLines(lines);
  }

  private replay(): void {
    this.ready = true;
    this.post({ type: "server", state: this.server.state });
    this.post({ type: "conversation", turns: this.conversation.turns });
    this.postSelection();
    if (this.pendingCompose) this.post(this.pendingCompose);
    this.pendingCompose = undefined;
  }

  private postSelection(): void {
    const place = activePlace();
    this.post({ type: "selection", label: place ? shortLocation(linesOf(place)) : null });
  }

  private refreshSoon(): void {
    clearTimeout(this.refreshTimer);
    if (!this.view?.visible) return;
    this.refreshTimer = setTimeout(() => void this.conversation.refresh(), REFRESH_DELAY_MS);
  }

  private post(message: ToPanel): void {
    if (this.ready) void this.view?.webview.postMessage(message);
  }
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
