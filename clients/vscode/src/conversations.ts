/** This window's conversations: the one in the panel, and any others that are still answering. */
import * as vscode from "vscode";
import type { Answer } from "../common/protocol";
import { Conversation } from "./conversation";
import { runCommand, tell } from "./notify";
import type { Server } from "./server";

const SHOWN = "conversation";

export class Conversations {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  readonly busy = new Set<Conversation>();
  shown: Conversation;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    this.shown = this.create();
  }

  /** Shows the conversation that the panel had when the window closed. */
  async restore(): Promise<void> {
    const [id, before] = [this.memory.get<string>(SHOWN), this.shown];
    const restored = id && (await this.find(id).catch(() => undefined));
    if (restored && this.shown === before && before.turns.length === 0) this.show(restored);
  }

  create(stored?: Answer[]): Conversation {
    return new Conversation(this.server, (conversation) => this.noteChange(conversation), stored);
  }

  /** An answer that leaves the panel runs on. */
  show(conversation: Conversation): Conversation {
    const left = this.shown;
    this.shown = conversation;
    this.noteChange(conversation);
    if (left.isBusy) void left.settled().then(() => this.reportFailure(left));
    return conversation;
  }

  async find(id: string): Promise<Conversation> {
    const live = this.live(id);
    if (live) return live;
    const { answers = [] } = await this.server.call("history", { conversation: id });
    if (answers.length === 0) throw new Error("That conversation is no longer stored.");
    return this.create(answers);
  }

  async delete(id: string): Promise<void> {
    const live = this.live(id);
    // First, or the answer would be stored afterwards and bring the conversation back.
    await live?.stop();
    await this.server.call("deleteConversation", { conversation: id });
    if (live === this.shown) this.show(this.create());
  }

  private live(id: string): Conversation | undefined {
    return [this.shown, ...this.busy].find((each) => each.id === id);
  }

  private noteChange(conversation: Conversation): void {
    if (conversation.isBusy) this.busy.add(conversation);
    else this.busy.delete(conversation);
    if (conversation !== this.shown) return;
    if (this.memory.get(SHOWN) !== conversation.id) void this.memory.update(SHOWN, conversation.id);
    this.changed.fire();
  }

  /** A question that failed is in no history, so this is the only way back to it. */
  private reportFailure(conversation: Conversation): void {
    const error = conversation.failure?.error;
    if (!error || conversation === this.shown) return;
    const run = () => {
      this.show(conversation);
      return runCommand("panel.focus");
    };
    tell("error", error, { label: "Show the Question", run });
  }
}
