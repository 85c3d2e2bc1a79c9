/** The server's life: finding, starting, restarting and calling it. */
import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { ServerState } from "../common/messages";
import type { AnswerEvent, Commands, Status } from "../common/protocol";
import { Client } from "./client";
import { Installer } from "./installer";
import { storedKeys } from "./keys";
import { isCancellation, messageOf, showError } from "./notify";
import { environment, findPrograms } from "./programs";
import { configuredProgram, serverSettings } from "./settings";

const MISSING = "Footnote's server is not installed.";
const STOPPED = "Footnote's server stopped. The log says why.";
// A server that dies sooner than this would only die again.
const RESTART_AFTER_MS = 30_000;
const STOP_TIMEOUT_MS = 4_000;

export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly events = new vscode.EventEmitter<AnswerEvent>();
  readonly onChange = this.changed.event;
  readonly onAnswerEvent = this.events.event;
  readonly middleware: lsp.Middleware = {};
  state: ServerState = { kind: "starting" };
  status: Status | undefined;

  private readonly installer: Installer;
  private client: Client | undefined;
  private transition = Promise.resolve();
  private restartQueued = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.installer = new Installer(context, log);
    context.subscriptions.push(
      context.secrets.onDidChange(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("footnote.serverPath")) void this.restart();
        else if (event.affectsConfiguration("footnote")) void this.sendSettings();
      }),
    );
  }

  /** Runs one of the server's commands, once the server has started. */
  async call<Name extends keyof Commands>(
    name: Name,
    argument: Commands[Name][0],
    token?: vscode.CancellationToken,
  ): Promise<Commands[Name][1]> {
    // An install takes a while, and Stop must not wait for it.
    const cancelled = new Promise((resolve) => token?.onCancellationRequested(resolve));
    await Promise.race([this.transition, cancelled]);
    if (token?.isCancellationRequested) throw new vscode.CancellationError();
    if (!this.client) throw new Error(this.state.kind === "failed" ? this.state.message : MISSING);
    const params = { command: `footnote.${name}`, arguments: [argument] };
    try {
      return await this.client.sendRequest(lsp.ExecuteCommandRequest.type, params, token);
    } catch (error) {
      const lost =
        error instanceof lsp.ResponseError && error.code === lsp.ErrorCodes.PendingResponseRejected;
      throw lost
        ? new Error("Footnote's server stopped before it had finished. Try again.")
        : error;
    }
  }

  /** Requests that overlap become one. */
  restart(): Promise<void> {
    if (this.restartQueued) return this.transition;
    this.restartQueued = true;
    return this.queue(async () => {
      this.restartQueued = false;
      await this.start();
    });
  }

  install(): Promise<void> {
    return this.queue(async () => {
      await this.stop();
      this.setState({ kind: "installing" });
      try {
        await this.installer.install("Installing Footnote's server");
      } catch (error) {
        void showError(error, { "Try Again": "install", "Show Log": "showLog" });
      }
      await this.start(false);
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose(STOP_TIMEOUT_MS).catch((error) => this.log.warn(messageOf(error)));
  }

  private queue(work: () => Promise<void>): Promise<void> {
    this.transition = this.transition.then(work).catch((error) => this.fail(messageOf(error)));
    return this.transition;
  }

  private async start(offerInstall = true): Promise<void> {
    this.setState({ kind: "starting" });
    await this.stop();
    // Windows and version managers look for programs in the working folder.
    const cwd = this.context.globalStorageUri.fsPath;
    await fs.mkdir(cwd, { recursive: true });
    const command = configuredProgram() ?? findPrograms("footnote")[0] ?? (await this.ownProgram());
    if (!command) {
      this.setState({ kind: "missing" });
      if (offerInstall) void this.offerInstall();
      return;
    }
    this.log.info(`Starting ${command}`);
    const env = { ...environment(), ...(await storedKeys(this.context.secrets)) };
    const client = this.createClient({ command, args: ["lsp"], options: { cwd, env } });
    try {
      await client.start();
    } catch {
      throw new Error(`Footnote's server (${command}) did not start. The log says why.`);
    }
    this.client = client;
    this.setState({ kind: "running" });
    // They may have changed during the start.
    await this.sendSettings();
  }

  private createClient(executable: lsp.Executable): Client {
    const started = Date.now();
    const client: Client = new Client(executable, {
      outputChannel: this.log,
      middleware: this.middleware,
      initializationOptions: serverSettings(this.context),
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          if (this.client === client) {
            this.client = undefined;
            if (Date.now() - started > RESTART_AFTER_MS) void this.restart();
            else this.fail(STOPPED);
          }
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    });
    client.onNotification("footnote/answerEvent", (event: AnswerEvent) => this.events.fire(event));
    client.onNotification("footnote/status", (status: Status) => {
      this.status = status;
      this.changed.fire();
    });
    return client;
  }

  /** The server that this extension installed, upgraded if the extension carries another. */
  private async ownProgram(): Promise<string | undefined> {
    const installed = await this.installer.find();
    if (!installed?.outdated) return installed?.program;
    this.setState({ kind: "installing" });
    try {
      return await this.installer.install("Updating Footnote's server");
    } catch (error) {
      if (!isCancellation(error)) {
        void showError(`${messageOf(error)} The previous version runs meanwhile.`, {
          "Show Log": "showLog",
        });
      }
      return installed.program;
    }
  }

  private async offerInstall(): Promise<void> {
    const choice = await vscode.window.showInformationMessage(
      `${MISSING} Install it now? Its Python dependencies are downloaded into the extension's own folder.`,
      "Install",
      "Use My Own",
    );
    if (choice === "Install" && this.state.kind === "missing") await this.install();
    if (choice === "Use My Own") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "footnote.serverPath");
    }
  }

  private async sendSettings(): Promise<void> {
    const settings = { footnote: serverSettings(this.context) };
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  private fail(message: string): void {
    this.setState({ kind: "failed", message });
    void showError(message, { Restart: "restart", "Show Log": "showLog" });
  }

  private setState(state: ServerState): void {
    this.state = state;
    if (state.kind !== "running") this.status = undefined;
    this.changed.fire();
  }
}
