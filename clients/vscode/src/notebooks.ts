/** The server names a notebook and a cell's number, where VS Code has a document for each cell. */
import * as vscode from "vscode";
import type { Lines } from "../common/protocol";

export function findNotebook(uri: string): vscode.NotebookDocument | undefined {
  const spelling = vscode.Uri.parse(uri).toString();
  return vscode.workspace.notebookDocuments.find((each) => each.uri.toString() === spelling);
}

/** The cell that holds these lines, if they are in a notebook that is open. */
export function cellAt({ uri, cell }: Lines): vscode.NotebookCell | undefined {
  return cell ? findNotebook(uri)?.getCells()[cell.number - 1] : undefined;
}

export function cellOf(document: vscode.TextDocument): vscode.NotebookCell | undefined {
  return vscode.workspace.notebookDocuments
    .flatMap((notebook) => notebook.getCells())
    .find((cell) => cell.document === document);
}
