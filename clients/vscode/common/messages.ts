/** What the extension and the panel say to each other. */
import type { AnswerEvent } from "./protocol";
import type { Turn } from "./turn";

/** The commands that the panel may run, without their prefix. */
export const PANEL_COMMANDS = [
  "install",
  "restart",
  "showLog",
  "setKeys",
  "history",
  "search",
] as const;
export type PanelCommand = (typeof PANEL_COMMANDS)[number];

export type ServerState =
  { kind: "starting" | "installing" | "running" | "missing" } | { kind: "failed"; message: string };

export type ToPanel =
  | { type: "conversation"; turns: Turn[] }
  | { type: "turn"; turn: Turn }
  | { type: "event"; event: AnswerEvent }
  | { type: "server"; state: ServerState }
  | { type: "selection"; label: string | null }
  | { type: "compose"; withSelection: boolean };

/** The panel never names a URI: the extension looks it up in what the server sent. */
export type Target =
  { list: "anchor" } | { list: "references"; number: number } | { list: "passages"; index: number };

export type FromPanel =
  | { type: "ready" | "stop" | "retry" }
  | { type: "ask"; question: string; withSelection: boolean }
  | { type: "open"; turn: string; target: Target }
  | { type: "copy"; text: string }
  | { type: "command"; command: PanelCommand };
