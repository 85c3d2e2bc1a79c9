import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Advice, Remedy } from "../common/messages";
import { advise } from "./advice";

export type Button = Remedy | { label: string; run: () => unknown };

export const SHOW_LOG: Remedy = { label: "Show Log", command: "showLog" };
export const INSTALL: Remedy = { label: "Install", command: "install" };
export const RESTART: Remedy = { label: "Restart", command: "restart" };

const SHOW = {
  error: vscode.window.showErrorMessage,
  warning: vscode.window.showWarningMessage,
  info: vscode.window.showInformationMessage,
};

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

/** Runs one of the extension's commands. */
export function runCommand(name: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`footnoteEditor.${name}`, ...args);
}

/** Shows a notification with the buttons that its message calls for, and then these. */
export function tell(level: keyof typeof SHOW, message: string | Advice, ...more: Button[]): void {
  const { text, remedies } = typeof message === "string" ? advise(message) : message;
  const buttons = [...remedies, ...more];
  const choose = async () => {
    const choice = await SHOW[level](withoutLinks(text), ...buttons.map(({ label }) => label));
    const button = buttons.find(({ label }) => label === choice);
    if (button)
      await ("run" in button ? button.run() : runCommand(button.command, button.argument));
  };
  choose().catch(showError);
}

export function showError(error: unknown, ...buttons: Button[]): void {
  if (!isCancellation(error)) tell("error", messageOf(error), ...buttons);
}
