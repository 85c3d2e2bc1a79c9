/** What the extension and the panel say to each other. The extension holds all the state. */
import type { Answer } from "./protocol";

/** The commands that the panel may run, without their prefix. */
export const PANEL_COMMANDS = [
  "install",
  "restart",
  "showLog",
  "setKeys",
  "openSetting",
  "doctor",
  "getStarted",
  "history",
  "search",
  "reviewChanges",
  "chooseModel",
] as const;

/** A button that runs one of those commands. */
export interface Remedy {
  label: string;
  command: (typeof PANEL_COMMANDS)[number];
  argument?: string;
}

/** A message, and the next steps that it calls for. */
export interface Advice {
  text: string;
  remedies: Remedy[];
}

/** Stands for something that a question is about. */
export interface Chip {
  kind: "code" | "file" | "text" | "changes";
  label: string;
}

/** A question and its answer as the panel shows them: also while streaming, or after an error. */
export interface Turn extends Omit<Answer, "status" | "conversation" | "error" | "notices"> {
  status: Answer["status"] | "streaming" | "failed";
  /** Unset until the server has named it, and again if nothing was stored. */
  conversation?: string;
  chips: Chip[];
  error: Advice | null;
  notices: Advice[];
  /** What the server says of a long silence. */
  waiting: Advice | null;
}

/** All that surrounds the text in the question box. */
export interface DraftView {
  selection: string | null;
  withSelection: boolean;
  chips: Chip[];
  model: string | null;
  modelIsChosen: boolean;
  lastQuestion: string | null;
}

export type ToPanel =
  /** Every turn in order, each with the fields that the panel does not have yet. */
  | { type: "turns"; turns: (Partial<Turn> & { id: string })[] }
  | { type: "draft"; draft: DraftView }
  | { type: "banner"; advice: Advice | null }
  | { type: "compose"; suggestion?: string }
  | { type: "files"; query: string; paths: string[] };

/** The panel never names a URI: the extension looks it up in what the server sent. */
export type Target =
  { list: "anchor" } | { list: "references"; number: number } | { list: "passages"; index: number };

export type FromPanel =
  | { type: "ready" | "stop" | "retry" | "recall" | "toggleSelection" }
  | { type: "ask"; question: string }
  | { type: "findFiles"; query: string }
  | { type: "addFile"; path: string }
  | { type: "removeChip"; index: number }
  | { type: "open"; turn: string; target: Target }
  | { type: "browse"; turn: string; number: number }
  | { type: "share"; turn: string }
  | { type: "copy"; text: string }
  | { type: "command"; remedy: Remedy };
