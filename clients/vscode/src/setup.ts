/** The way from an install to a first answer: what is still missing, and the next step. */
import * as vscode from "vscode";
import type { Advice, Remedy } from "../common/messages";
import type { Details } from "../common/protocol";
import { advise } from "./advice";
import type { Conversations } from "./conversations";
import { ANTHROPIC_KEY, enterKey } from "./keys";
import { type Button, INSTALL, RESTART, runCommand, SHOW_LOG, tell } from "./notify";
import { MISSING, type Server } from "./server";
import { showText } from "./texts";
import type { Walkthrough } from "./walkthrough";

const WELCOMED = "welcomed";
const SET_KEY: Remedy = {
  label: ANTHROPIC_KEY.button,
  command: "setKeys",
  argument: ANTHROPIC_KEY.variable,
};
const GET_STARTED: Remedy = { label: "Get Started", command: "getStarted" };
const CHECK: Remedy = { label: "Check It", command: "doctor" };
const ASK: Button = { label: "Ask a Question", run: () => runCommand("askAboutWorkspace") };

export class Setup {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private details: Details | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly conversations: Conversations,
    private readonly walkthrough: Walkthrough,
  ) {
    server.onConfigured(() => this.look());
    server.onChange(() => {
      if (server.state.kind === "missing" && this.isFirstRun()) void walkthrough.open();
    });
    conversations.onChange(() => {
      const last = conversations.shown.turns.at(-1);
      if (last?.status === "complete" && last.model) walkthrough.complete("ask");
    });
  }

  /** The model that a question goes to unless another is chosen. */
  get model(): string | undefined {
    return this.details?.credentials.claude ? this.details.models.claude : undefined;
  }

  /** What stands between the user and an answer. */
  get obstacle(): Advice | null {
    const { state } = this.server;
    if (state.kind === "missing") return { text: MISSING, remedies: [INSTALL, GET_STARTED] };
    if (state.kind === "installing") {
      return { text: "Installing the server. A question will wait for it.", remedies: [] };
    }
    if (state.kind === "failed") {
      const { text, remedies } = advise(state.message);
      return { text, remedies: [...remedies, RESTART, SHOW_LOG] };
    }
    if (state.kind === "starting" || !this.details || this.model) return null;
    const text = "Claude needs an API key. Until then, a question finds the relevant code.";
    return { text, remedies: [SET_KEY, GET_STARTED] };
  }

  async install(): Promise<void> {
    if (this.server.state.kind !== "running" && !(await this.server.install())) return;
    await this.look();
    if (this.model) tell("info", "Footnote's server is installed.", ASK);
    else tell("info", "Footnote's server is installed. Next, Claude needs an API key.", SET_KEY);
  }

  async setKey(variable?: string): Promise<void> {
    const key = await enterKey(this.context.secrets, variable);
    if (!key) return;
    if (!key.isSaved) return tell("info", `The ${key.label} is removed.`);
    const last = this.conversations.shown.turns.at(-1);
    const next = last && !last.model ? { label: "Retry", run: () => runCommand("retry") } : ASK;
    const buttons = key.variable === ANTHROPIC_KEY.variable ? [next, CHECK] : [CHECK];
    tell("info", `The ${key.label} is saved.`, ...buttons);
  }

  async check(): Promise<void> {
    const { ok, report } = await vscode.window.withProgress(
      {
        title: "Footnote: checking the set-up",
        location: vscode.ProgressLocation.Notification,
        cancellable: true,
      },
      (_, token) => this.server.call("doctor", {}, token),
    );
    await showText("Footnote's check.txt", report);
    if (ok) return tell("info", "Every check passed.");
    tell(
      "warning",
      { text: "A check failed. The report says why.", remedies: [] },
      ...advise(report).remedies,
    );
  }

  private async look(): Promise<void> {
    this.details = await this.server.call("status", {}).catch(() => undefined);
    this.changed.fire();
    if (!this.details) return;
    this.walkthrough.complete("install");
    if (this.model) this.walkthrough.complete("key");
    if (this.isFirstRun() && !this.model) {
      tell(
        "info",
        "Footnote is ready to search. To answer, it needs an API key.",
        SET_KEY,
        GET_STARTED,
      );
    }
  }

  /** True just once. */
  private isFirstRun(): boolean {
    if (this.context.globalState.get(WELCOMED)) return false;
    void this.context.globalState.update(WELCOMED, true);
    return true;
  }
}
