/** The server's life: finding, starting, restarting and calling it. */
import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { AnswerEvent, Commands, Status } from "../common/protocol";
import { Client } from "./client";
import { Installer } from "./installer";
import { storedKeys } from "./keys";
import { INSTALL, isCancellation, messageOf, RESTART, SHOW_LOG, showError, tell } from "./notify";
import { environment, findPrograms } from "./programs";
import { configuredProgram, serverSettings } from "./settings";

export const MISSING = "Footnote's server is not installed.";
const STOPPED = "Footnote's server stopped. The log says why.";
// A server that dies sooner than this would only die again.
const RESTART_AFTER_MS = 30_000;
const STOP_TIMEOUT_MS = 4_000;

type State =
  { kind: "starting" | "installing" | "running" | "missing" } | { kind: "failed"; message: string };

export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly events = new vscode.EventEmitter<AnswerEvent>();
  private readonly configured = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** The server has started, or has been given other settings. */
  readonly onConfigured = this.configured.event;
  readonly onAnswerEvent = this.events.event;
  readonly middleware: lsp.Middleware = {};
  state: State = { kind: "starting" };
  status: Status | undefined;

  private readonly installer: Installer;
  private client: Client | undefined;
  private starting: Client | undefined;
  private transition = Promise.resolve();
  private restartQueued = false;
  private installQueued = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.installer = new Installer(context, log);
    context.subscriptions.push(
      context.secrets.onDidChange(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        const affects = (section: string) => event.affectsConfiguration(section);
        // Another provider may need another install.
        if (affects("footnote.serverPath") || affects("footnote.provider")) void this.restart();
        else if (affects("footnote")) void this.sendSettings();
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
    // One that has hung in its start would hold the queue for ever.
    this.starting?.stop().catch(() => undefined);
    return this.queue(async () => {
      this.restartQueued = false;
      await this.start();
    });
  }

  /** Whether this call installed a server that runs. A second click finds one under way. */
  async install(): Promise<boolean> {
    if (this.installQueued) return false;
    this.installQueued = true;
    let installed = false;
    await this.queue(async () => {
      this.setState({ kind: "installing" });
      await this.stop();
      try {
        await this.installer.install("Installing Footnote's server");
        installed = true;
      } catch (error) {
        showError(error, { ...INSTALL, label: "Try Again" }, SHOW_LOG);
      }
      await this.start(false);
    });
    this.installQueued = false;
    return installed && this.state.kind === "running";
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
      if (offerInstall) offerToInstall();
      return;
    }
    this.log.info(`Starting ${command}`);
    const env = { ...environment(), ...(await storedKeys(this.context.secrets)) };
    const client = this.createClient({ command, args: ["lsp"], options: { cwd, env } });
    try {
      await (this.starting = client).start();
    } catch {
      if (this.restartQueued) return;
      throw new Error(`Footnote's server (${command}) did not start. The log says why.`);
    } finally {
      this.starting = undefined;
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
      initializationOptions: serverSettings(),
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
        showError(`${messageOf(error)} The previous version runs meanwhile.`, SHOW_LOG);
      }
      return installed.program;
    }
  }

  private async sendSettings(): Promise<void> {
    if (!this.client) return;
    const settings = { footnote: serverSettings() };
    await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
    this.configured.fire();
  }

  private fail(message: string): void {
    this.setState({ kind: "failed", message });
    showError(message, RESTART, SHOW_LOG);
  }

  private setState(state: State): void {
    this.state = state;
    if (state.kind !== "running") this.status = undefined;
    this.changed.fire();
  }
}

function offerToInstall(): void {
  tell(
    "info",
    `${MISSING} Install it now? Its Python dependencies are downloaded into the extension's own folder.`,
    INSTALL,
    { label: "Use My Own", command: "openSetting", argument: "footnote.serverPath" },
  );
}
