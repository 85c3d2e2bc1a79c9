/** The language client, as Footnote needs it. */
import * as readline from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { tell, withoutLinks } from "./notify";

export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

/** The one command that a link in a hover may run. */
const OPEN_LINK = "footnoteEditor.openLink";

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
      markdown: { isTrusted: { enabledCommands: [OPEN_LINK] } },
      ...options,
    });
    this.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) =>
      tell(levelOf(type), message),
    );
    this.onRequest(lsp.ShowMessageRequest.type, async ({ type, message, actions = [] }) => {
      const { showInformationMessage, showWarningMessage } = vscode.window;
      const show = levelOf(type) === "info" ? showInformationMessage : showWarningMessage;
      return (await show(withoutLinks(message), ...actions)) ?? null;
    });
  }

  /** The server's owner reports failures, once and with what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { footnoteLinks: OPEN_LINK };
    // The status bar item shows progress, so a second spinner is not wanted.
    delete params.capabilities.window?.workDoneProgress;
  }
}

function levelOf(type: lsp.MessageType) {
  if (type === lsp.MessageType.Error) return "error";
  return type === lsp.MessageType.Warning ? "warning" : "info";
}
