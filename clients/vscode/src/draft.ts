/** What the next question will carry. Its words are in the panel's box. */
import * as vscode from "vscode";
import { activeEditor } from "./editors";
import { codeSubject, type Request, type Subject } from "./subjects";

interface Parts {
  /** The selection as it will be when the question is asked. */
  withSelection: boolean;
  subjects: Subject[];
  model: string | undefined;
}

const EMPTY: Parts = { withSelection: false, subjects: [], model: undefined };

export class Draft {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  parts = EMPTY;
  last: Request | undefined;

  set(parts: Partial<Parts>): void {
    this.parts = { ...this.parts, ...parts };
    this.changed.fire();
  }

  add(...subjects: Subject[]): void {
    const isNew = ({ key }: Subject) =>
      !key || !this.parts.subjects.some((each) => each.key === key);
    this.set({ subjects: [...this.parts.subjects, ...subjects.filter(isNew)] });
  }

  /** The question as it stands. The draft then starts again. */
  take(question: string): Request {
    const { withSelection, subjects, model } = this.parts;
    const editor = withSelection ? activeEditor() : undefined;
    const selected = editor ? [codeSubject(editor.document, editor.selection)] : [];
    this.last = { question, subjects: [...selected, ...subjects], model };
    this.set(EMPTY);
    return this.last;
  }

  takeModel(): string | undefined {
    const { model } = this.parts;
    this.set({ model: undefined });
    return model;
  }
}
