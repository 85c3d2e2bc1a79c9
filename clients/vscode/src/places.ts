/** Between the editor's selections and the server's lines. */
import * as vscode from "vscode";
import type { Lines, Place } from "../common/protocol";
import { SCHEMES } from "./client";

export function activeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && SCHEMES.includes(editor.document.uri.scheme) ? editor : undefined;
}

export function activePlace(): Place | undefined {
  const editor = activeEditor();
  if (!editor) return undefined;
  const plain = ({ line, character }: vscode.Position) => ({ line, character });
  const { start, end } = editor.selection;
  return { uri: editor.document.uri.toString(), range: { start: plain(start), end: plain(end) } };
}

export function requirePlace(): Place {
  const place = activePlace();
  if (!place) throw new Error("Put the cursor in a file first.");
  return place;
}

/** What to show for a place until the server has widened it. */
export function linesOf({ uri, range }: Place): Lines {
  const { start, end } = range ?? { start: { line: 0 }, end: { line: 0, character: 0 } };
  const endsOnLineStart = end.character === 0 && end.line > start.line;
  return {
    uri,
    path: vscode.Uri.parse(uri).path,
    startLine: start.line + 1,
    endLine: endsOnLineStart ? end.line : end.line + 1,
  };
}

export function placeOf({ uri, startLine, endLine }: Lines): Place {
  const start = { line: startLine - 1, character: 0 };
  return { uri, range: { start, end: { line: endLine, character: 0 } } };
}

/** Opens a file and selects the lines. Code from a published repository opens in the browser. */
export async function openLines(lines: Lines, options: vscode.TextDocumentShowOptions = {}) {
  const uri = vscode.Uri.parse(lines.uri, true);
  if (["https", "http"].includes(uri.scheme)) {
    if (!options.preserveFocus) await vscode.env.openExternal(uri);
    return;
  }
  const document = await openDocument(uri, lines.path);
  const range = document.validateRange(
    new vscode.Range(lines.startLine - 1, 0, lines.endLine - 1, Number.MAX_SAFE_INTEGER),
  );
  const editor = await vscode.window.showTextDocument(document, { preview: true, ...options });
  // Backwards, so that the cursor is on the first line.
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

async function openDocument(uri: vscode.Uri, path: string): Promise<vscode.TextDocument> {
  const open = vscode.workspace.textDocuments.find(
    (each) => each.uri.toString() === uri.toString(),
  );
  if (open) return open;
  if (uri.scheme !== "file") throw new Error(`${path} is not a file on this machine.`);
  try {
    return await vscode.workspace.openTextDocument(uri);
  } catch {
    throw new Error(`${path} cannot be opened. It may have been moved or deleted.`);
  }
}
