/** What a question can be about. A subject is kept whole, so that a retry asks about it again. */
import * as vscode from "vscode";
import { count } from "../common/labels";
import type { Chip } from "../common/messages";
import type { Anchor, Diagnostic, Question, Range, Wording } from "../common/protocol";
import { nameOfFile, placeOfLines, spanOf } from "./editors";
import { goneError, Mark } from "./marks";
import type { Server } from "./server";

export interface Subject extends Chip {
  /** Subjects with the same key are the same, and go with a question once. */
  key?: string;
  /** Its part of the question, as things are now. */
  fields(server: Server): Question | Promise<Question>;
}

export interface Request extends Wording {
  model?: string;
  subjects: Subject[];
}

export const CHANGES: Subject = {
  kind: "changes",
  label: "Your changes",
  fields: () => ({ diff: true }),
};

export function codeSubject(
  document: vscode.TextDocument,
  range: Range,
  diagnostics = problemsAt(document.uri, range),
): Subject {
  const mark = new Mark(document, range);
  return {
    kind: "code",
    key: JSON.stringify([document.uri.toString(), document.version, spanOf(range)]),
    get label() {
      return mark.label;
    },
    async fields(server) {
      const place = await mark.place(server);
      const lines = place.range.start.line - range.start.line;
      const moved = diagnostics.map((each) => ({ ...each, range: plain(each.range, lines) }));
      return { ...place, diagnostics: moved };
    },
  };
}

/** The code of a stored answer, which the server follows. */
export function anchorSubject(anchor: Anchor): Subject {
  const fields = () => {
    if (anchor.gone) throw goneError(anchor.label);
    return placeOfLines(anchor);
  };
  return { kind: "code", label: anchor.label, fields };
}

export function fileSubject(file: vscode.Uri, label = nameOfFile(file)): Subject {
  const uri = file.toString();
  return { kind: "file", key: uri, label, fields: () => ({ places: [{ uri }] }) };
}

export function textSubject(name: string, text: string): Subject {
  return {
    kind: "text",
    label: `${name}, ${count(text.trimEnd().split("\n").length, "line")}`,
    fields: () => ({ attachments: [{ name, text }] }),
  };
}

/** The first piece of code is what the question is about, and any others go with it. */
export async function questionOf(
  { subjects, ...words }: Request,
  server: Server,
): Promise<Question> {
  const parts = await Promise.all(subjects.map((subject) => subject.fields(server)));
  const main = parts.find(({ uri }) => uri);
  const others = parts.filter((part) => part !== main);
  return {
    ...words,
    ...main,
    places: others.flatMap(({ uri, range, places = [] }) => (uri ? [{ uri, range }] : places)),
    attachments: others.flatMap(({ attachments = [] }) => attachments),
    diff: others.find(({ diff }) => diff)?.diff,
  };
}

/** The errors and warnings on those lines, or in the whole file. */
export function problemsAt(uri: vscode.Uri, range?: Range): Diagnostic[] {
  const { startLine, endLine } = range ? spanOf(range) : { startLine: 1, endLine: Infinity };
  return vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .filter(({ range }) => range.start.line < endLine && range.end.line + 1 >= startLine)
    .map(({ range, message, severity, source, code, relatedInformation }) => ({
      range: plain(range),
      message,
      severity: severity + 1,
      source,
      code: typeof code === "object" ? code?.value : code,
      relatedInformation: relatedInformation?.map(({ location, message }) => ({
        location: { uri: location.uri.toString(), range: plain(location.range) },
        message,
      })),
    }));
}

/** As JSON, and moved down by some lines. */
function plain({ start, end }: Range, lines = 0): Range {
  const move = ({ line, character }: Range["start"]) => ({
    line: Math.max(0, line + lines),
    character,
  });
  return { start: move(start), end: move(end) };
}
