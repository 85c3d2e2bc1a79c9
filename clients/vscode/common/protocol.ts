/** What the server sends and accepts. docs/protocol.md describes it. */

export interface Lines {
  uri: string;
  path: string;
  startLine: number;
  endLine: number;
}

export interface Excerpt extends Lines {
  text: string;
  repository: string | null;
  commit: string | null;
}

export interface Passage extends Excerpt {
  symbol: string | null;
  reason: string;
}

export interface Reference extends Excerpt {
  number: number;
  state: "current" | "moved" | "changed";
}

export interface Step {
  tool: string;
  summary: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export interface Answer {
  id: string;
  conversation: string;
  question: string;
  status: "complete" | "partial" | "refused" | "cancelled";
  markdown: string;
  references: Reference[];
  passages: Passage[];
  steps: Step[];
  notices: string[];
  error: string | null;
  model: string | null;
  usage: Usage | null;
  anchor: Lines | null;
}

export type AnswerEvent = { id: string; conversation: string } & (
  | { kind: "passages"; passages: Passage[] }
  | { kind: "text"; text: string }
  | { kind: "reference"; reference: Reference }
  | { kind: "step"; step: Step }
);

export interface ConversationSummary {
  id: string;
  title: string;
  about: string | null;
  updatedAt: string;
  answerCount: number;
}

export interface Status {
  state: "indexing" | "ready" | "empty" | "refused";
  files: number;
  chunks: number;
  done: number;
  total: number;
  warnings: string[];
  lastError: string | null;
  skippedCount: number;
  watching: "events" | "polling" | "off";
  voyage?: { state: string; model: string; done: number; total: number; error: string | null };
  file?: { path: string; indexed: boolean; reason: string };
}

export interface Found {
  passages: Passage[];
  notices: string[];
}

interface Position {
  line: number;
  character: number;
}

export interface Place {
  uri: string;
  range?: { start: Position; end: Position };
}

export interface Question extends Partial<Place> {
  question?: string;
  /** In place of a question. */
  explain?: boolean;
}

/** Each of the server's commands, without its `footnote.` prefix: [argument, result]. */
export interface Commands {
  ask: [Question & { id?: string; conversation?: string }, Answer];
  search: [{ query: string; limit: number }, Found];
  related: [Place, Found];
  history: [
    { conversation?: string; uri?: string; line?: number },
    { conversations?: ConversationSummary[]; answers?: Answer[] },
  ];
  deleteConversation: [{ conversation: string }, null];
  status: [{ uri?: string }, Status];
  reindex: [object, Status];
  consent: [{ allow?: boolean }, Status];
}
