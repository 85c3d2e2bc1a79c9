/** The conversation that the panel shows. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { ToPanel } from "../common/messages";
import type { AnswerEvent, Question } from "../common/protocol";
import { applyEvent, type Turn } from "../common/turn";
import { isCancellation, messageOf } from "./notify";
import { linesOf, placeOf } from "./places";
import type { Server } from "./server";

export class Conversation {
  private readonly changed = new vscode.EventEmitter<ToPanel>();
  readonly onChange = this.changed.event;
  turns: Turn[] = [];

  /** By answer id. An answer that leaves the panel runs on, and is then in the history. */
  private readonly running = new Map<string, vscode.CancellationTokenSource>();
  private last: { id: string; question: Question } | undefined;

  constructor(private readonly server: Server) {
    server.onAnswerEvent((event) => this.receive(event));
  }

  get id(): string | undefined {
    return this.turns.findLast((turn) => turn.conversation)?.conversation;
  }

  async ask(question: Question): Promise<void> {
    if (this.turns.at(-1)?.status === "streaming") return;
    const id = randomUUID();
    const source = new vscode.CancellationTokenSource();
    const argument = { ...question, id, conversation: this.id };
    this.running.set(id, source);
    this.last = { id, question };
    this.show([...this.turns, pendingTurn(id, question)]);
    try {
      this.update(id, await this.server.call("ask", argument, source.token));
    } catch (error) {
      // Nothing was stored, so a follow-up cannot build on this turn.
      const failed = {
        status: "failed",
        error: messageOf(error),
        conversation: undefined,
      } as const;
      this.update(id, isCancellation(error) ? { status: "cancelled" } : failed);
    } finally {
      this.running.delete(id);
      source.dispose();
    }
  }

  stop(): void {
    for (const source of this.running.values()) source.cancel();
  }

  async retry(): Promise<void> {
    await this.refresh();
    const turn = this.turns.at(-1);
    if (!turn || turn.status === "streaming") return;
    if (turn.status === "failed") this.turns = this.turns.slice(0, -1);
    // The anchor of a stored answer has followed its code. Otherwise there is only what was asked.
    const unanswered = !turn.markdown && this.last?.id === turn.id ? this.last.question : undefined;
    await this.ask(
      unanswered ?? { question: turn.question, ...(turn.anchor && placeOf(turn.anchor)) },
    );
  }

  clear(): void {
    this.show([]);
  }

  async open(conversation: string): Promise<void> {
    if (conversation === this.id) return this.refresh();
    const { answers = [] } = await this.server.call("history", { conversation });
    this.show(answers);
  }

  /** Moves the references to where their code is now. Without a server they stay as they are. */
  async refresh(): Promise<void> {
    const conversation = this.id;
    if (!conversation || this.server.state.kind !== "running") return;
    const stored = await this.server.call("history", { conversation }).catch(() => undefined);
    for (const { id, references, anchor } of stored?.answers ?? []) {
      if (!this.running.has(id)) this.update(id, { references, anchor });
    }
  }

  private receive(event: AnswerEvent): void {
    if (!this.turns.some((turn) => turn.id === event.id)) return;
    this.turns = this.turns.map((turn) => (turn.id === event.id ? applyEvent(turn, event) : turn));
    this.changed.fire({ type: "event", event });
  }

  private update(id: string, change: Partial<Turn>): void {
    const before = this.turns.find((turn) => turn.id === id);
    if (!before) return;
    const turn = { ...before, ...change };
    if (JSON.stringify(turn) === JSON.stringify(before)) return;
    this.turns = this.turns.map((each) => (each === before ? turn : each));
    this.changed.fire({ type: "turn", turn });
  }

  private show(turns: Turn[]): void {
    this.turns = turns;
    this.changed.fire({ type: "conversation", turns });
  }
}

function pendingTurn(id: string, { question = "Explain this code.", uri, range }: Question): Turn {
  return {
    id,
    question,
    anchor: uri ? linesOf({ uri, range }) : null,
    status: "streaming",
    markdown: "",
    references: [],
    passages: [],
    steps: [],
    notices: [],
    error: null,
    model: null,
    usage: null,
  };
}
