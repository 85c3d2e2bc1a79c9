/** Lines of a document that follow their code through edits. */
import * as vscode from "vscode";
import type { Place, Range, Span } from "../common/protocol";
import { nameOf, placeOf, placeOfLines, rangeOf, spanOf } from "./editors";
import { cellOf } from "./notebooks";
import type { Server } from "./server";

const marks = new Set<WeakRef<Mark>>();

export class Mark {
  /** Of its file, which for a cell is the notebook. */
  private readonly file: vscode.Uri;
  private readonly isCursor: boolean;
  private span: Span;
  private text: string;
  /** The edits no longer tell where the code is, so it must be found by its text. */
  private isAdrift = false;

  constructor(
    private readonly document: vscode.TextDocument,
    range: Range,
  ) {
    const { start, end } = range;
    this.file = (cellOf(document)?.notebook ?? document).uri;
    this.isCursor = start.line === end.line && start.character === end.character;
    this.span = spanOf(range);
    this.text = this.read();
    marks.add(new WeakRef(this));
  }

  get label(): string {
    return nameOf(this.document, this.span);
  }

  /** Where the code is now. */
  async place(server: Server): Promise<Required<Place>> {
    const { document, span, text, isCursor } = this;
    if (!this.isAdrift && !document.isClosed)
      return placeOf(document.uri.toString(), span, isCursor);
    const found = await server.call("locate", { uri: this.file.toString(), ...span, text });
    if (found.gone) throw goneError(this.label);
    return placeOfLines(found, isCursor);
  }

  follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.document) return;
    for (const change of contentChanges) if (!this.isAdrift) this.shift(change);
    if (!this.isAdrift) this.text = this.read();
  }

  private shift({ range, text }: vscode.TextDocumentContentChangeEvent): void {
    const { startLine, endLine } = this.span;
    const [from, to] = [range.start.line + 1, range.end.line + 1];
    const added = text.split("\n").length - 1 - (to - from);
    const indent = this.text.search(/[^ \t]|$/);
    const opensLineBelow = from === endLine && range.isEmpty && /^\r?\n/.test(text);
    const replacesAll = from === startLine && to === endLine && from < to;
    if (to < startLine || (to === startLine && range.end.character <= indent)) {
      this.span = { startLine: startLine + added, endLine: endLine + added };
    } else if (from > endLine || opensLineBelow) {
      return;
    } else if (from >= startLine && to <= endLine && !replacesAll) {
      this.span = { startLine, endLine: this.isCursor ? startLine : endLine + added };
    } else {
      this.isAdrift = true;
    }
  }

  private read(): string {
    return this.document.getText(rangeOf(this.document, this.span)).replaceAll("\r\n", "\n");
  }
}

export function goneError(label: string): Error {
  return new Error(`The code that was at ${label} is gone. Select the code to ask about.`);
}

export function followEdits(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument((event) => {
    for (const reference of marks) {
      const mark = reference.deref();
      if (mark) mark.follow(event);
      else marks.delete(reference);
    }
  });
}
