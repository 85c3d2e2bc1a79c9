/** One question and its answer. */
import { count, fullLocation, shortLocation } from "../common/labels";
import type { Target } from "../common/messages";
import type { Usage } from "../common/protocol";
import type { Turn } from "../common/turn";
import { button, type Child, element, fill, icon, iconButton, labelled } from "./dom";
import { excerptRow, preview } from "./excerpts";
import { commandButton, copyButton, post } from "./host";
import { MarkdownView } from "./markdown";

const TOOL_ICONS: Record<string, string> = {
  search: "search",
  grep: "regex",
  read: "file",
  definition: "symbol-method",
  references: "references",
};
const NOT_ASKED = "Claude was not asked, because no API key was found.";
// Where Claude was not asked, the code is the answer.
const EXPANDED_WITHOUT_CLAUDE = 3;

/** A part of the page that is rebuilt only when its data changes, so that it keeps its state. */
class Slot {
  private shown: string | undefined;

  constructor(readonly root: HTMLElement) {}

  update(data: unknown, build: () => Child[]): void {
    const key = JSON.stringify(data);
    if (key !== this.shown) fill(this.root, ...build());
    this.shown = key;
  }
}

export class TurnView {
  readonly root = element("article", "turn");
  private readonly question = new Slot(element("header", "question"));
  private readonly sentSummary = element("summary");
  private readonly sent = new Slot(element("ul", "excerpts"));
  private readonly sentSection = element("details", "sent", this.sentSummary, this.sent.root);
  private readonly steps = new Slot(element("ul", "steps"));
  private readonly markdown = new MarkdownView();
  private readonly outcome = new Slot(element("div", "outcome"));
  private readonly references = new Slot(element("ol", "excerpts references"));
  private readonly footer = new Slot(element("footer"));

  constructor(public turn: Turn) {
    this.references.root.ariaLabel = "References";
    this.steps.root.ariaLabel = "Steps that Claude took";
    this.root.append(
      this.question.root,
      this.sentSection,
      ...[this.steps, this.markdown, this.outcome, this.references, this.footer].map(
        ({ root }) => root,
      ),
    );
    this.listenToMarkers();
  }

  render(): void {
    const { question, anchor, passages, steps, markdown, references, status, model, usage } =
      this.turn;
    const withoutClaude = status === "complete" && model === null;
    this.root.dataset.status = status;
    this.root.ariaBusy = String(status === "streaming");

    this.question.update([question, anchor], () => [
      element("h2", "", question),
      anchor &&
        button(
          "anchor",
          () => this.open({ list: "anchor" }),
          icon("code"),
          element("span", "name", shortLocation(anchor)),
        ),
    ]);

    const files = new Set(passages.map(({ path, repository }) => `${repository} ${path}`)).size;
    this.sentSection.hidden = passages.length === 0 || withoutClaude;
    fill(
      this.sentSummary,
      icon("chevron-right"),
      `Sent ${count(passages.length, "passage")} from ${count(files, "file")}`,
    );
    this.sent.update(passages.map(fullLocation), () =>
      passages.map((passage, index) =>
        excerptRow(passage, () => this.open({ list: "passages", index })),
      ),
    );
    this.steps.update(steps, () =>
      steps.map(({ tool, summary }) =>
        element("li", "", icon(TOOL_ICONS[tool] ?? "tools"), element("span", "", summary)),
      ),
    );

    // Without Claude, the text would only repeat the list of references.
    this.markdown.update(withoutClaude ? "" : markdown, references);
    this.outcome.update([status, this.turn.error, this.turn.notices, passages.length > 0], () => [
      ...this.outcomeMessages(),
      (withoutClaude || /\bAPI key\b/.test(this.turn.error ?? "")) &&
        commandButton("primary", "Set an API Key", "setKeys"),
    ]);
    this.references.update([references, withoutClaude], () =>
      references.map((reference, index) =>
        excerptRow(
          reference,
          () => this.open({ list: "references", number: reference.number }),
          withoutClaude && index < EXPANDED_WITHOUT_CLAUDE,
        ),
      ),
    );
    this.footer.update([status, model, usage], () => {
      if (status === "streaming") return [];
      const retry = iconButton("refresh", "Retry", () => post({ type: "retry" }));
      retry.classList.add("retry");
      return [
        markdown && copyButton("Copy answer", () => asMarkdown(this.turn)),
        retry,
        model && usage && usageView(model, usage),
      ];
    });
  }

  private outcomeMessages(): Child[] {
    const { status, error, notices, passages, model } = this.turn;
    const note = (kind: string, name: string, text: string) =>
      element("p", `note ${kind}`, icon(name), element("span", "", text));
    const messages = {
      streaming: note(
        "working",
        "loading",
        passages.length > 0 ? "Claude is working…" : "Finding the code…",
      ),
      complete:
        model === null &&
        note(
          "",
          "info",
          `${NOT_ASKED} ${passages.length > 0 ? "This code looks most relevant." : "No code matched."}`,
        ),
      cancelled: note("", "debug-stop", "Stopped."),
      partial: note("warning", "warning", `This answer is incomplete. ${error ?? ""}`),
      refused: note("warning", "warning", error ?? "Claude declined to answer."),
      failed: note("error", "error", error ?? ""),
    };
    return [messages[status], ...notices.map((notice) => note("", "info", notice))];
  }

  private listenToMarkers(): void {
    const on = <Type extends keyof HTMLElementEventMap>(
      type: Type,
      handle: (marker: HTMLElement, number: number, event: HTMLElementEventMap[Type]) => void,
    ) =>
      this.markdown.root.addEventListener(type, (event) => {
        const marker = (event.target as Element).closest<HTMLElement>(".marker");
        if (marker) handle(marker, Number(marker.dataset.number), event);
      });
    const show = (marker: HTMLElement, number: number) => {
      const reference = this.turn.references.find((each) => each.number === number);
      if (reference) preview.showSoon(marker, reference);
    };
    on("mouseover", show);
    on("focusin", show);
    on("mouseout", () => preview.hideSoon());
    on("focusout", () => preview.hideSoon());
    on("click", (_, number) => this.open({ list: "references", number }));
    on("keydown", (marker, _, event) => event.key === "Enter" && marker.click());
  }

  private open(target: Target): void {
    preview.hide();
    post({ type: "open", turn: this.turn.id, target });
  }
}

function usageView(model: string, usage: Usage): HTMLElement {
  const input = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  const tokens =
    input + usage.outputTokens > 0 &&
    `${short.format(input)} tokens in, ${short.format(usage.outputTokens)} out`;
  const detail = [
    model,
    count(usage.inputTokens, "input token"),
    `${count(usage.cacheReadTokens, "token")} read from the cache`,
    `${count(usage.cacheWriteTokens, "token")} written to the cache`,
    count(usage.outputTokens, "output token"),
  ];
  return labelled(
    element(
      "span",
      "usage",
      element("span", "model", model),
      tokens && element("span", "", tokens),
    ),
    detail.join("\n"),
  );
}

/** With footnote definitions, as GitHub and other Markdown tools read them. */
function asMarkdown({ markdown, references }: Turn): string {
  const definitions = references.map(
    (reference) => `[^${reference.number}]: \`${fullLocation(reference)}\``,
  );
  return `${markdown.trim()}\n\n${definitions.join("\n")}`.trim();
}
