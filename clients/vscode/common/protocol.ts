/** What the server sends and accepts. docs/protocol.md describes it. */

export interface Span {
  startLine: number;
  endLine: number;
}

export interface Cell extends Span {
  number: number;
  lastNumber: number;
  output: boolean;
  language: string;
}

export interface Lines extends Span {
  uri: string;
  path: string;
  label: string;
  origin: "workspace" | "team" | "commit" | "change" | "dependency" | "attachment";
  opens: "file" | "web" | "text";
  /** In a notebook. The lines above are then those of its JSON. */
  cell: Cell | null;
  /** Of a commit. */
  part?: "message" | "diff" | "file";
  permalink?: string | null;
}

/** Lines that the server has followed to where they are now. */
export interface Anchor extends Lines {
  state: "current" | "moved" | "changed";
  gone: boolean;
}

export interface Excerpt extends Lines {
  text: string;
}

export interface Passage extends Excerpt {
  symbol: string | null;
  reason: string;
}

export interface Reference extends Excerpt, Anchor {
  number: number;
}

export interface Step {
  tool: string;
  summary: string;
  failed: boolean;
  notices: string[];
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
  usage: { label: string } | null;
  anchor: Anchor | null;
  totalLabel: string | null;
}

export type AnswerEvent = { id: string; conversation: string } & (
  | { kind: "passages"; passages: Passage[] }
  | { kind: "text"; text: string }
  | { kind: "reference"; reference: Reference }
  | { kind: "step"; step: Step; passages?: Passage[] }
  | { kind: "waiting"; text: string }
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
  voyage: Voyage;
}

export interface Voyage {
  state: "off" | "asking" | "declined" | "incomplete" | "embedding" | "ready" | "error";
  consent: null | "undecided" | "allowed" | "outgrown" | "declined" | "withdrawn";
  label: string;
  canAllow: boolean;
  canStop: boolean;
  done: number;
  total: number;
  error: string | null;
}

export interface Details extends Status {
  credentials: { claude: string | null };
  models: { claude: string };
  skipped: { path: string; reason: string }[];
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

export interface Range {
  start: Position;
  end: Position;
}

export interface Place {
  uri: string;
  range?: Range;
}

export interface Diagnostic {
  range: Range;
  message: string;
  severity?: number;
  source?: string;
  code?: string | number;
  relatedInformation?: { location: Place; message: string }[];
}

/** A question in the user's words, or one of those that the server words. */
export interface Wording {
  question?: string;
  explain?: boolean;
  why?: boolean;
  review?: boolean;
}

export interface Question extends Wording, Partial<Place> {
  places?: Place[];
  attachments?: { name: string; text: string }[];
  diagnostics?: Diagnostic[];
  diff?: true;
  model?: string;
}

/** Each of the server's commands, without its `footnote.` prefix: [argument, result]. */
export interface Commands {
  ask: [Question & { id?: string; conversation?: string }, Answer];
  search: [{ query: string; limit: number }, Found];
  related: [Place, Found];
  files: [{ query: string; limit: number }, { files: { uri: string; path: string }[] }];
  locate: [{ uri: string; startLine: number; text: string }, Anchor];
  text: [{ uri: string; id?: string }, { name: string; text: string }];
  history: [
    { conversation?: string },
    { conversations?: ConversationSummary[]; answers?: Answer[] },
  ];
  markdown: [{ id: string }, { markdown: string; notices: string[] }];
  deleteConversation: [{ conversation: string }, null];
  models: [object, { models: { id: string; label: string }[]; default: string }];
  doctor: [object, { ok: boolean; report: string }];
  status: [{ uri?: string }, Details];
  reindex: [object, Details];
  consent: [{ allow?: boolean }, Details];
}
