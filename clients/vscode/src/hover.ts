import * as vscode from "vscode";
import type { Answer } from "../common/protocol";
import { activeEditor, requirePlace } from "./places";
import type { Server } from "./server";

const OPEN = "footnoteEditor.openConversation";

/** Only the added link is trusted to run a command. The answer above it is not. */
export async function withPanelLink(
  server: Server,
  hover: vscode.Hover,
  uri: vscode.Uri,
  line: number,
): Promise<vscode.Hover> {
  const { answers } = await server.call("history", { uri: uri.toString(), line: line + 1 });
  if (!answers?.[0]) return hover;
  const argument = encodeURIComponent(JSON.stringify([answers[0].conversation]));
  const link = new vscode.MarkdownString(
    `[Open the conversation](<command:${OPEN}?${argument}> "Show it in Footnote's panel")`,
  );
  link.isTrusted = { enabledCommands: [OPEN] };
  return new vscode.Hover([...hover.contents, link], hover.range);
}

/** Asks about the selection, then shows the hover that the server keeps on its first line. */
export async function explainInHover(
  server: Server,
  showInPanel: (conversation: string) => Promise<void>,
) {
  const place = requirePlace();
  const editor = activeEditor();
  const [version, selection] = [editor?.document.version, editor?.selection];
  const answer = await vscode.window.withProgress(
    {
      title: "Footnote: explaining",
      location: vscode.ProgressLocation.Notification,
      cancellable: true,
    },
    (_, token) => server.call("ask", { explain: true, ...place }, token),
  );
  // Someone who has moved on must not have the cursor taken from them.
  const waited =
    editor === activeEditor() &&
    editor?.document.version === version &&
    selection &&
    editor?.selection.isEqual(selection);
  if (editor && waited && hasHover(answer)) {
    const line = editor.document.lineAt(answer.anchor.startLine - 1);
    const position = new vscode.Position(line.lineNumber, line.firstNonWhitespaceCharacterIndex);
    await vscode.window.showTextDocument(editor.document, {
      viewColumn: editor.viewColumn,
      selection: new vscode.Range(position, position),
    });
    await vscode.commands.executeCommand("editor.action.showHover");
  } else if (
    waited ||
    (await vscode.window.showInformationMessage("The explanation is ready.", "Show"))
  ) {
    await showInPanel(answer.conversation);
  }
}

function hasHover(answer: Answer): answer is Answer & { anchor: object } {
  return answer.anchor !== null && answer.model !== null && answer.status === "complete";
}
