import type { Answer, AnswerEvent } from "./protocol";

/** A question and its answer as the panel shows them: also while streaming, or after an error. */
export interface Turn extends Omit<Answer, "status" | "conversation"> {
  status: Answer["status"] | "streaming" | "failed";
  conversation?: string;
}

/** The extension and the panel both apply events, so that only the new text has to travel. */
export function applyEvent(turn: Turn, event: AnswerEvent): Turn {
  const next = { ...turn, conversation: event.conversation };
  switch (event.kind) {
    case "passages":
      return { ...next, passages: event.passages };
    case "text":
      return { ...next, markdown: turn.markdown + event.text };
    case "reference":
      return { ...next, references: [...turn.references, event.reference] };
    case "step":
      return { ...next, steps: [...turn.steps, event.step] };
    default:
      return next;
  }
}
