/** The language client, as Footnote needs it. */
import * as readline from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { withoutLinks } from "./notify";

export const SCHEMES = ["file", "untitled"];

export class Client extends lsp.LanguageClient {
  constructor(executable: lsp.Executable, options: lsp.LanguageClientOptions) {
    const toLog = (input: Readable, log: vscode.LogOutputChannel) => {
      readline.createInterface({ input }).on("line", (line) => log.info(line));
    };
    super("footnote", "Footnote", executable, {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      stdioOptions: { stdout: toLog, stderr: toLog },
      ...options,
    });
    this.onNotification(lsp.ShowMessageNotification.type, (params) => void showMessage(params));
    this.onRequest(
      lsp.ShowMessageRequest.type,
      async (params) => (await showMessage(params)) ?? null,
    );
  }

  /** The server's owner reports failures, once and with what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** The status bar item shows progress, so a second spinner is not wanted. */
  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    delete params.capabilities.window?.workDoneProgress;
  }
}

function showMessage({ type, message, actions = [] }: lsp.ShowMessageRequestParams) {
  const text = withoutLinks(message);
  if (type === lsp.MessageType.Error) return vscode.window.showErrorMessage(text, ...actions);
  if (type === lsp.MessageType.Warning) return vscode.window.showWarningMessage(text, ...actions);
  return vscode.window.showInformationMessage(text, ...actions);
}
