/** Shows passages in a read-only tab of its own, so that the user's tabs stay as they were. */
import * as vscode from "vscode";
import type { Passage } from "../common/protocol";
import { findDocument, showLines } from "./editors";
import { excerptDocument, textDocument } from "./texts";

export class Preview {
  private readonly opened = new Set<string>();
  private wanted: Passage | undefined;
  private work = Promise.resolve();

  get isUsed(): boolean {
    return this.wanted !== undefined;
  }

  /** One at a time, and only the latest: arrow keys are quicker than editors open. */
  show(passage: Passage): void {
    this.wanted = passage;
    this.work = this.work
      .then(() => (this.wanted === passage ? this.open(passage) : undefined))
      .catch(() => undefined);
  }

  async close(): Promise<void> {
    this.wanted = undefined;
    await this.work;
    await vscode.window.tabGroups.close(this.tabs());
  }

  private async open(passage: Passage): Promise<void> {
    const text = await fileText(passage).catch(() => undefined);
    const document = await (text ? textDocument(passage.path, text) : excerptDocument(passage));
    const uri = document.uri.toString();
    this.opened.add(uri);
    // A tab in preview mode would replace the user's own.
    await showLines(document, text ? passage : undefined, { preview: false, preserveFocus: true });
    await vscode.window.tabGroups.close(this.tabs(uri), true);
  }

  private tabs(except?: string): vscode.Tab[] {
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(({ input }) => {
        const uri = input instanceof vscode.TabInputText ? input.uri.toString() : "";
        return uri !== except && this.opened.has(uri);
      });
  }
}

/** The file is not opened, because the server would hold on to it even if it were deleted. */
async function fileText({ uri, opens, cell }: Passage): Promise<string | undefined> {
  if (opens !== "file" || cell) return undefined;
  const file = vscode.Uri.parse(uri, true);
  return (
    findDocument(uri)?.getText() ??
    vscode.workspace.decode(await vscode.workspace.fs.readFile(file), { uri: file })
  );
}
