/** The ways to start a question. */
import * as vscode from "vscode";
import type { Question, Wording } from "../common/protocol";
import type { Conversation } from "./conversation";
import type { Conversations } from "./conversations";
import type { Draft } from "./draft";
import { findDocument, requireEditor } from "./editors";
import type { Panel } from "./panel";
import {
  CHANGES,
  codeSubject,
  fileSubject,
  problemsAt,
  type Subject,
  textSubject,
} from "./subjects";
import { terminalSelection } from "./terminal";

export class Asking {
  constructor(
    private readonly conversations: Conversations,
    private readonly draft: Draft,
    private readonly panel: Panel,
  ) {}

  /** Opens the question box for a new conversation. A question that failed is offered again. */
  compose(withSelection: boolean): Promise<void> {
    const { failure, turns, lastRequest } = this.conversations.shown;
    if (!failure || turns.length > 1) this.begin();
    this.draft.set({ withSelection });
    if (failure && lastRequest) {
      const subjects = lastRequest.subjects.filter(({ kind }) => !withSelection || kind !== "code");
      this.draft.set({ subjects });
    }
    return this.panel.compose(failure?.question);
  }

  startOver(): Promise<void> {
    this.draft.set({ withSelection: false, subjects: [] });
    return this.show(this.conversations.create());
  }

  show(conversation: Conversation): Promise<void> {
    this.conversations.show(conversation);
    return this.panel.compose();
  }

  /** Adds the files that were chosen in the Explorer, or else the editor's selection or file. */
  add(files: vscode.Uri[] = []): Promise<void> {
    this.draft.add(
      ...(files.length > 0 ? files.map((file) => fileSubject(file)) : [selectedSubject()]),
    );
    return this.panel.compose();
  }

  async aboutTerminal(): Promise<void> {
    const subject = textSubject("terminal", await terminalSelection());
    this.begin();
    this.draft.set({ withSelection: false });
    this.draft.add(subject);
    await this.panel.compose("What went wrong here, and how do I fix it?");
  }

  /** The problem at the cursor, or else the nearest in the file. */
  explainError(): Promise<void> {
    const { document, selection } = requireEditor();
    const distance = (line: number) => Math.abs(line - selection.active.line);
    const [nearest] = problemsAt(document.uri).sort(
      (a, b) => distance(a.range.start.line) - distance(b.range.start.line),
    );
    if (!nearest) throw new Error("This file has no errors or warnings.");
    const { start } = nearest.range;
    const isHere = problemsAt(document.uri, selection).length > 0;
    const subject = codeSubject(document, isHere ? selection : { start, end: start });
    // The server words a question that has only diagnostics.
    return this.askNow({}, [subject]);
  }

  whyIsThisHere(): Promise<void> {
    const { document, selection } = requireEditor();
    return this.askNow({ why: true }, [codeSubject(document, selection)]);
  }

  reviewChanges(): Promise<void> {
    return this.askNow({ review: true }, [CHANGES]);
  }

  /** The question that one of the server's code actions holds. */
  async fromAction({ uri, range, diagnostics, ...wording }: Question): Promise<void> {
    const document = uri && findDocument(uri);
    const subjects = document && range ? [codeSubject(document, range, diagnostics)] : [];
    await this.askNow(wording, subjects);
  }

  private async askNow(wording: Wording, subjects: Subject[]): Promise<void> {
    const request = { ...wording, subjects, model: this.draft.takeModel() };
    await Promise.all([this.begin().ask(request), this.panel.compose()]);
  }

  private begin(): Conversation {
    return this.conversations.show(this.conversations.create());
  }
}

function selectedSubject(): Subject {
  const output = vscode.window.activeTextEditor;
  if (output?.document.uri.scheme === "output") {
    const { document, selection } = output;
    return textSubject("output", document.getText(selection.isEmpty ? undefined : selection));
  }
  const { document, selection } = requireEditor();
  return selection.isEmpty ? fileSubject(document.uri) : codeSubject(document, selection);
}
