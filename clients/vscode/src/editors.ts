/** Between the editor's selections and the server's lines. */
import * as vscode from "vscode";
import type { Lines, Place, Span } from "../common/protocol";
import { SCHEMES } from "./client";
import { cellAt, cellOf } from "./notebooks";

export function activeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && SCHEMES.includes(editor.document.uri.scheme) ? editor : undefined;
}

export function requireEditor(): vscode.TextEditor {
  const editor = activeEditor();
  if (!editor) throw new Error("Put the cursor in a file first.");
  return editor;
}

export function findDocument(uri: string): vscode.TextDocument | undefined {
  const spelling = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === spelling);
}

/** The whole lines of a range. One that ends at the start of a line leaves that line out. */
export function spanOf({ start, end }: NonNullable<Place["range"]>): Span {
  const stopsShort = end.character === 0 && end.line > start.line;
  return { startLine: start.line + 1, endLine: stopsShort ? end.line : end.line + 1 };
}

/** With `isCursor`, the server takes it for the definition around the first line. */
export function placeOf(
  uri: string,
  { startLine, endLine }: Span,
  isCursor = false,
): Required<Place> {
  const start = { line: startLine - 1, character: 0 };
  return { uri, range: { start, end: isCursor ? start : { line: endLine, character: 0 } } };
}

export function selectedPlace({ document, selection }: vscode.TextEditor): Required<Place> {
  return placeOf(document.uri.toString(), spanOf(selection), selection.isEmpty);
}

/** Lines that the server has named, as a place to ask about. */
export function placeOfLines(lines: Lines, isCursor = false): Required<Place> {
  const cell = cellAt(lines);
  if (cell && lines.cell) return placeOf(cell.document.uri.toString(), lines.cell, isCursor);
  return placeOf(lines.uri, lines, isCursor);
}

export function nameOfFile(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri.scheme === "file" ? uri : uri.path);
}

/** What to call some lines until the server has labelled them. */
export function nameOf(document: vscode.TextDocument, { startLine, endLine }: Span): string {
  const lines = endLine > startLine ? `${startLine}-${endLine}` : startLine;
  const cell = cellOf(document);
  return `${nameOfFile(document.uri)}:${lines}${cell ? ` (cell ${cell.index + 1})` : ""}`;
}

export function rangeOf(document: vscode.TextDocument, { startLine, endLine }: Span): vscode.Range {
  return document.validateRange(
    new vscode.Range(startLine - 1, 0, endLine - 1, Number.MAX_SAFE_INTEGER),
  );
}

export async function showLines(
  document: vscode.TextDocument,
  span?: Span,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const editor = await vscode.window.showTextDocument(document, { preview: true, ...options });
  if (!span) return;
  const range = rangeOf(document, span);
  // Backwards, so that the cursor is on the first line.
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
