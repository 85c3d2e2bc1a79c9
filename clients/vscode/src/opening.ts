/** Where a click on a passage or a footnote leads. */
import * as vscode from "vscode";
import type { Target } from "../common/messages";
import type { Anchor, Cell, Excerpt, Lines } from "../common/protocol";
import type { Conversation } from "./conversation";
import { findDocument, showLines } from "./editors";
import { goneError } from "./marks";
import { findNotebook } from "./notebooks";
import type { Server } from "./server";
import { excerptDocument, showText } from "./texts";

export async function openTarget(
  server: Server,
  conversation: Conversation,
  id: string,
  target: Target,
): Promise<void> {
  const followed = await conversation.refresh();
  const turn = conversation.turns.find((turn) => turn.id === id);
  if (target.list === "passages") {
    const passage = turn?.passages[target.index];
    if (passage) await openExcerpt(server, passage, id);
  } else if (target.list === "references") {
    const reference = turn?.references.find(({ number }) => number === target.number);
    const now = followed.includes(id) ? reference : undefined;
    if (reference) await openExcerpt(server, reference, id, now);
  } else if (turn?.anchor) {
    if (turn.anchor.gone) throw goneError(turn.anchor.label);
    await openLines(turn.anchor);
  }
}

/** `id` is of the answer that it belongs to. `now` is where the code is, if that is known. */
export async function openExcerpt(server: Server, excerpt: Excerpt, id?: string, now?: Anchor) {
  switch (excerpt.opens) {
    case "web":
      return void (await vscode.env.openExternal(vscode.Uri.parse(excerpt.uri, true)));
    case "text": {
      const { name, text } = await server.call("text", { uri: excerpt.uri, id });
      return showText(name, text, excerpt);
    }
    case "file":
      now ??= await server.call("locate", excerpt).catch(() => undefined);
      if (now && !now.gone) return openLines(now);
      return showLines(await excerptDocument(excerpt, " (as cited)"));
  }
}

async function openLines(lines: Lines): Promise<void> {
  if (lines.cell) return openCell(lines, lines.cell);
  await showLines(await opened(lines, findDocument, "default"), lines);
}

async function openCell(lines: Lines, cited: Cell): Promise<void> {
  const notebook = await opened(lines, findNotebook, "jupyter-notebook");
  const cells = new vscode.NotebookRange(cited.number - 1, cited.lastNumber);
  const editor = await vscode.window.showNotebookDocument(notebook, {
    preview: true,
    selections: [cells],
  });
  editor.revealRange(cells, vscode.NotebookEditorRevealType.InCenterIfOutsideViewport);
  // Text can be selected within one cell only, and not in its output.
  if (cited.output || cited.lastNumber > cited.number) return;
  await showLines(notebook.cellAt(cells.start).document, cited, { viewColumn: editor.viewColumn });
}

/** In a tab. `openTextDocument` would keep a file open for minutes, even once closed and deleted. */
async function opened<Document>(
  { uri, path }: Lines,
  find: (uri: string) => Document | undefined,
  editor: string,
): Promise<Document> {
  const file = vscode.Uri.parse(uri, true);
  if (!find(uri) && file.scheme === "file") {
    await vscode.commands.executeCommand("vscode.openWith", file, editor, { preview: true });
  }
  const document = find(uri);
  if (!document) throw new Error(`${path} cannot be opened. It may have been closed or deleted.`);
  return document;
}
