/** Explanations that appear at the code, without the panel. */
import * as vscode from "vscode";
import type { Conversation } from "./conversation";
import type { Conversations } from "./conversations";
import { activeEditor, requireEditor } from "./editors";
import { tell } from "./notify";
import { codeSubject, type Request } from "./subjects";

export class Explainer {
  private readonly running = new Set<Conversation>();

  constructor(
    private readonly conversations: Conversations,
    private readonly showInPanel: (conversation: Conversation) => Promise<void>,
  ) {}

  explain(): Promise<void> {
    const editor = requireEditor();
    const subjects = [codeSubject(editor.document, editor.selection)];
    return this.ask(editor, { explain: true, subjects });
  }

  stop(): void {
    for (const conversation of this.running) void conversation.stop();
  }

  private async ask(editor: vscode.TextEditor, request: Request): Promise<void> {
    const [version, selection] = [editor.document.version, editor.selection];
    const conversation = this.conversations.create();
    this.running.add(conversation);
    await withProgress(conversation, conversation.ask(request));
    this.running.delete(conversation);

    const { status, error, anchor, model } = conversation.turns.at(-1)!;
    if (status === "cancelled") return;
    if (status === "failed" && error) {
      return tell("error", error, { label: "Retry", run: () => this.ask(editor, request) });
    }
    const run = () => this.showInPanel(conversation);
    // Someone who has moved on must not have the cursor taken from them.
    const waited =
      editor === activeEditor() &&
      editor.document.version === version &&
      editor.selection.isEqual(selection);
    if (!waited) tell("info", "The explanation is ready.", { label: "Show", run });
    else if (anchor && model && status === "complete") await showHover(editor, anchor.startLine);
    else await run();
  }
}

function withProgress(conversation: Conversation, work: Promise<void>): Thenable<void> {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress(
    { title: "Footnote: explaining", location, cancellable: true },
    (progress, token) => {
      token.onCancellationRequested(() => conversation.stop());
      const report = () => progress.report({ message: conversation.turns.at(-1)?.waiting?.text });
      const timer = setInterval(report, 1000);
      return work.finally(() => clearInterval(timer));
    },
  );
}

/** The server keeps the hover on the first line of the code. */
async function showHover({ document, viewColumn }: vscode.TextEditor, startLine: number) {
  const line = document.lineAt(startLine - 1);
  const position = new vscode.Position(line.lineNumber, line.firstNonWhitespaceCharacterIndex);
  const selection = new vscode.Range(position, position);
  await vscode.window.showTextDocument(document, { viewColumn, selection });
  await vscode.commands.executeCommand("editor.action.showHover");
}
