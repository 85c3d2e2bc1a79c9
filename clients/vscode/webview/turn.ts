/** One question and its answer. */
import { count } from "../common/labels";
import type { Target, Turn } from "../common/messages";
import type { Step } from "../common/protocol";
import { chipContent } from "./chips";
import { button, type Child, element, fill, icon, iconButton, Slot } from "./dom";
import { excerptRow, preview } from "./excerpts";
import { copyButton, post } from "./host";
import { MarkdownView } from "./markdown";
import { isWithoutClaude, noticeView, outcomeView } from "./outcome";

const TOOL_ICONS: Record<string, string> = {
  search: "search",
  grep: "regex",
  read: "file",
  files: "list-tree",
  definition: "symbol-method",
  references: "references",
  history: "git-commit",
  diff: "git-compare",
};
// Where Claude was not asked, the code is the answer.
const EXPANDED_WITHOUT_CLAUDE = 3;

export class TurnView {
  readonly root = element("article", "turn");
  /** The first update brings every field. */
  turn = {} as Turn;
  private readonly seenAt = Date.now();
  private readonly question = new Slot(element("header", "question"));
  private readonly sentSummary = element("summary");
  private readonly sent = new Slot(element("ul", "excerpts"));
  private readonly sentSection = element("details", "sent", this.sentSummary, this.sent.root);
  private readonly steps = new Slot(element("ul", "steps"));
  private readonly notices = new Slot(element("div", "notices"));
  private readonly markdown = new MarkdownView();
  private readonly outcome = new Slot(element("div", "outcome"));
  private readonly references = new Slot(element("ol", "excerpts references"));
  private readonly footer = new Slot(element("footer"));

  constructor(readonly id: string) {
    this.references.root.ariaLabel = "References";
    this.steps.root.ariaLabel = "Steps that Claude took";
    const parts = [this.steps, this.markdown, this.outcome, this.notices, this.references];
    this.root.append(
      this.question.root,
      this.sentSection,
      ...parts.map(({ root }) => root),
      this.footer.root,
    );
    this.listenToMarkers();
  }

  update(change: Partial<Turn>): void {
    const turn = (this.turn = { ...this.turn, ...change });
    const { anchor, passages, steps, markdown, references, notices, status, usage } = turn;
    const withoutClaude = isWithoutClaude(turn);
    this.root.dataset.status = status;
    this.root.ariaBusy = String(status === "streaming");

    this.question.update([turn.question, anchor], () => this.header());
    this.sentSection.hidden = passages.length === 0 || withoutClaude;
    this.sent.update([passages], () => {
      fill(this.sentSummary, icon("chevron-right"), `Sent ${count(passages.length, "passage")}`);
      return passages.map((passage, index) =>
        excerptRow(passage, () => this.open({ list: "passages", index })),
      );
    });
    this.steps.update([steps], () => steps.map(stepView));
    // Without Claude, the text would only repeat the list of references.
    this.markdown.update(withoutClaude ? "" : markdown, references);
    this.outcome.update([status, turn.waiting, passages.length > 0], () =>
      outcomeView(turn, this.seenAt),
    );
    this.notices.update([notices], () => notices.map((notice) => noticeView(notice)));
    this.references.update([references, withoutClaude], () =>
      references.map((reference, index) =>
        excerptRow(
          reference,
          () => this.open({ list: "references", number: reference.number }),
          withoutClaude && index < EXPANDED_WITHOUT_CLAUDE,
          reference.permalink &&
            iconButton("link-external", "Open on the web", () =>
              post({ type: "browse", turn: this.id, number: reference.number }),
            ),
        ),
      ),
    );
    this.footer.update([status, usage], () => this.actions());
  }

  private header(): Child[] {
    const { question, anchor, chips } = this.turn;
    // The anchor is the first piece of code, as the server understood it.
    const replaced = anchor && chips.find(({ kind }) => kind === "code");
    const open = () => this.open({ list: "anchor" });
    return [
      element("h2", "", question),
      anchor && button("about anchor", open, ...chipContent({ kind: "code", label: anchor.label })),
      ...chips.map((chip) => chip !== replaced && element("div", "about", ...chipContent(chip))),
    ];
  }

  private actions(): Child[] {
    const { status, markdown, model, usage, totalLabel } = this.turn;
    if (status === "streaming" || status === "failed") return [];
    const retry = iconButton("refresh", "Retry", () => post({ type: "retry" }));
    retry.classList.add("retry");
    return [
      markdown && copyButton("Copy as Markdown", () => ({ type: "share", turn: this.id })),
      (status === "complete" || status === "cancelled") && retry,
      model && element("span", "author", model),
      model && usage && element("span", "usage", usage.label),
      totalLabel && element("span", "total", totalLabel),
    ];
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
    post({ type: "open", turn: this.id, target });
  }
}

function stepView({ tool, summary, failed, notices }: Step): HTMLElement {
  const text = failed ? `${summary}: failed` : summary;
  const name = failed ? "warning" : (TOOL_ICONS[tool] ?? "tools");
  const details = notices.map((notice) => element("span", "notice", notice));
  return element("li", failed ? "failed" : "", icon(name), element("span", "", text, ...details));
}
