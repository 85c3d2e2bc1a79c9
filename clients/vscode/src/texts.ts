/** Read-only documents, for text that no file holds. */
import { createHash } from "node:crypto";
import * as vscode from "vscode";
import type { Excerpt, Span } from "../common/protocol";
import { showLines } from "./editors";

const SCHEME = "footnote";
const FORGOTTEN = "Footnote keeps this text only until the window closes. Open it again.";

const texts = new Map<string, string>();

export function provideTexts(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query) ?? FORGOTTEN,
  });
}

/** The ending of `name` chooses the language. */
export async function textDocument(name: string, text: string): Promise<vscode.TextDocument> {
  const query = createHash("sha256").update(text).digest("hex").slice(0, 16);
  const uri = vscode.Uri.from({ scheme: SCHEME, path: name.replace(/^\/*/, "/"), query });
  texts.set(query, text);
  try {
    return await vscode.workspace.openTextDocument(uri);
  } finally {
    texts.delete(query);
  }
}

/** Its text alone. `remark` goes into the name of its tab. */
export async function excerptDocument({ path, label, text, cell }: Excerpt, remark = "") {
  const name = (path || label).replace(/(\.\w+)?$/, `${remark}$&`);
  const document = await textDocument(name, text);
  if (!cell) return document;
  const isKnown = (await vscode.languages.getLanguages()).includes(cell.language);
  return vscode.languages.setTextDocumentLanguage(document, isKnown ? cell.language : "plaintext");
}

export async function showText(name: string, text: string, selected?: Span): Promise<void> {
  await showLines(await textDocument(name, text), selected);
}
