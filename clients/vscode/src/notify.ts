import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

/** Notifications turn `[a](command:b)` into a link, and messages quote the names of files. */
export function withoutLinks(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

/** Quick picks turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isCancellation(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)
  );
}

/** Offers buttons that each run one of the extension's commands. */
export async function showError(error: unknown, buttons: Record<string, string> = {}) {
  if (isCancellation(error)) return;
  const message = withoutLinks(messageOf(error));
  const choice = await vscode.window.showErrorMessage(message, ...Object.keys(buttons));
  if (choice) await vscode.commands.executeCommand(`footnoteEditor.${buttons[choice]}`);
}
