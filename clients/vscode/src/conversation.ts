/** One conversation, whether or not the panel shows it. */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Turn } from "../common/messages";
import type { Answer, AnswerEvent, Wording } from "../common/protocol";
import { advise } from "./advice";
import { isCancellation, messageOf } from "./notify";
import type { Server } from "./server";
import { anchorSubject, questionOf, type Request } from "./subjects";

export class Conversation {
  /** A turn is replaced, never changed, and so is each of its fields. */
  turns: Turn[];
  private request: Request | undefined;
  private running: { source: vscode.CancellationTokenSource; done: Promise<void> } | undefined;

  constructor(
    private readonly server: Server,
    private readonly changed: (conversation: Conversation) => void,
    stored: Answer[] = [],
  ) {
    this.turns = stored.map((answer) => ({ ...fieldsOf(answer), chips: [] }));
  }

  get id(): string | undefined {
    return this.turns.findLast((turn) => turn.conversation)?.conversation;
  }

  get isBusy(): boolean {
    return this.turns.at(-1)?.status === "streaming";
  }

  /** The last turn, if it failed. The server does not store such a turn. */
  get failure(): Turn | undefined {
    const last = this.turns.at(-1);
    return last?.status === "failed" ? last : undefined;
  }

  get lastRequest(): Request | undefined {
    const last = this.turns.at(-1);
    if (this.request || !last) return this.request;
    return { question: last.question, subjects: last.anchor ? [anchorSubject(last.anchor)] : [] };
  }

  /** Never fails: an error becomes the turn's. */
  async ask(request: Request): Promise<void> {
    if (this.isBusy) return;
    const [id, source] = [randomUUID(), new vscode.CancellationTokenSource()];
    this.request = request;
    this.turns = [...this.turns.filter((turn) => turn !== this.failure), pendingTurn(id, request)];
    this.running = { source, done: this.answer(id, request, source.token) };
    this.changed(this);
    await this.running.done;
  }

  async retry(model?: string): Promise<void> {
    if (!this.request) await this.refresh();
    const request = this.lastRequest;
    if (request) await this.ask({ ...request, model: model ?? request.model });
  }

  /** Resolves once the server has stored the text so far. */
  async stop(): Promise<void> {
    this.running?.source.cancel();
    await this.settled();
  }

  async settled(): Promise<void> {
    await this.running?.done;
  }

  /** Moves the references to where their code is now. Gives the ids of the answers so moved. */
  async refresh(): Promise<string[]> {
    const conversation = this.id;
    if (!conversation || this.server.state.kind !== "running") return [];
    const stored = await this.server.call("history", { conversation }).catch(() => undefined);
    return (stored?.answers ?? []).map(({ id, references, anchor, model, usage, totalLabel }) => {
      this.update(id, () => ({ references, anchor, model, usage, totalLabel }));
      return id;
    });
  }

  private async answer(id: string, request: Request, token: vscode.CancellationToken) {
    const conversation = this.id;
    const listener = this.server.onAnswerEvent((event) => {
      if (event.id !== id) return;
      const { conversation } = event;
      this.update(id, (turn) => ({ conversation, waiting: null, ...changeBy(event, turn) }));
    });
    try {
      const question = await questionOf(request, this.server);
      const answer = await this.server.call("ask", { ...question, id, conversation }, token);
      this.update(id, () => fieldsOf(answer));
    } catch (error) {
      if (isCancellation(error)) {
        this.update(id, () => ({ status: "cancelled" }));
        void this.refresh();
      } else {
        const advice = advise(messageOf(error));
        this.update(id, () => ({ status: "failed", error: advice, conversation: undefined }));
      }
    } finally {
      listener.dispose();
    }
  }

  private update(id: string, change: (turn: Turn) => Partial<Turn>): void {
    const before = this.turns.find((turn) => turn.id === id);
    if (!before) return;
    const fields = Object.entries(change(before)).filter(
      ([name, value]) => !isDeepStrictEqual(before[name as keyof Turn], value),
    );
    if (fields.length === 0) return;
    this.turns = this.turns.with(this.turns.indexOf(before), {
      ...before,
      ...Object.fromEntries(fields),
    });
    this.changed(this);
  }
}

function changeBy(event: AnswerEvent, turn: Turn): Partial<Turn> {
  switch (event.kind) {
    case "passages":
      return { passages: [...turn.passages, ...event.passages] };
    case "text":
      return { markdown: turn.markdown + event.text };
    case "reference":
      return { references: [...turn.references, event.reference] };
    case "step":
      return {
        steps: [...turn.steps, event.step],
        passages: [...turn.passages, ...(event.passages ?? [])],
      };
    case "waiting":
      return { waiting: advise(event.text) };
  }
}

function fieldsOf(answer: Answer): Omit<Turn, "chips"> {
  const error = answer.error === null ? null : advise(answer.error);
  return { ...answer, error, notices: answer.notices.map(advise), waiting: null };
}

/** Shown until the server has put the question in its own words. */
function titleOf({ question, explain, why, review }: Wording): string {
  if (question) return question;
  if (explain) return "Explain this code.";
  if (why) return "Why is this here?";
  return review ? "Review my changes." : "Explain this error.";
}

function pendingTurn(id: string, { subjects, ...wording }: Request): Turn {
  return {
    id,
    question: titleOf(wording),
    chips: subjects.map(({ kind, label }) => ({ kind, label })),
    anchor: null,
    status: "streaming",
    markdown: "",
    references: [],
    passages: [],
    steps: [],
    notices: [],
    waiting: null,
    error: null,
    model: null,
    usage: null,
    totalLabel: null,
  };
}
