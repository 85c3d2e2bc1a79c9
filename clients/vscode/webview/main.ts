import type { Advice, ToPanel, Turn } from "../common/messages";
import { Composer } from "./composer";
import { element, fill } from "./dom";
import { preview } from "./excerpts";
import { commandButton, post } from "./host";
import { TurnView } from "./turn";

// The page follows a streaming answer while it is scrolled this near to its end.
const NEAR_END_PIXELS = 40;
// How far each key scrolls, in heights of what it scrolls.
const PAGE_KEYS: Record<string, number> = { PageDown: 0.8, PageUp: -0.8 };
const PREVIEW_KEYS: Record<string, number> = { ...PAGE_KEYS, ArrowDown: 0.15, ArrowUp: -0.15 };

const turns = element("div", "turns");
const scroller = element("main", "", turns, welcome());
const banner = element("div", "banner");
const announcer = element("div", "announcer");
const composer = new Composer();
let views: TurnView[] = [];

announcer.role = banner.role = "status";
document.body.append(scroller, banner, composer.root, announcer);
scroller.onscroll = () => preview.place();

addEventListener("message", ({ data }: MessageEvent<ToPanel>) => receive(data));
addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") escape();
  else scrollByKey(event);
});
addEventListener("focus", () => {
  // A click in the answer is the start of a text selection, which the question box would end.
  if (document.activeElement === document.body && !scroller.matches(":hover")) composer.focus();
});
post({ type: "ready" });

function receive(message: ToPanel): void {
  switch (message.type) {
    case "turns":
      return showTurns(message.turns);
    case "draft":
      return composer.setDraft(message.draft);
    case "banner":
      return showBanner(message.advice);
    case "compose":
      return composer.focus(message.suggestion);
    case "files":
      return composer.mentions.show(message.query, message.paths);
  }
}

function showTurns(changes: (Partial<Turn> & { id: string })[]): void {
  const before = views;
  const wasStreaming = isStreaming();
  const wasAtEnd =
    scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  views = changes.map((change) => {
    const view = before.find(({ id }) => id === change.id) ?? new TurnView(change.id);
    if (Object.keys(change).length > 1) view.update(change);
    return view;
  });
  const last = views.at(-1);
  if (last !== before.at(-1)) {
    preview.hide();
    fill(turns, ...views.map(({ root }) => root));
    scroller.scrollTop = last?.root.offsetTop ?? 0;
  } else if (last) {
    if (wasAtEnd && !preview.visible) follow(last.root);
    if (wasStreaming && !isStreaming()) {
      announcer.textContent = last.turn.error?.text ?? last.turn.markdown;
    }
  }
  preview.place();
  composer.setConversation(
    isStreaming(),
    views.some(({ turn }) => turn.status !== "failed"),
  );
}

function isStreaming(): boolean {
  return views.at(-1)?.turn.status === "streaming";
}

/** Scrolls to the end, but never takes the start of an answer from someone who is reading it. */
function follow(last: HTMLElement): void {
  const isStartInView = last.getBoundingClientRect().top > -1;
  scroller.scrollTop = isStartInView ? last.offsetTop : scroller.scrollHeight;
}

function escape(): void {
  if (preview.visible) preview.hide();
  else if (isStreaming()) post({ type: "stop" });
  else composer.focus();
}

/** Neither the question box nor a footnote is inside what these keys are meant to scroll. */
function scrollByKey(event: KeyboardEvent): void {
  const previewed = document.activeElement?.matches(".marker") ? preview.scroller : null;
  const share = (previewed ? PREVIEW_KEYS : PAGE_KEYS)[event.key];
  if (!share || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = previewed ?? scroller;
  target.scrollBy(0, share * target.clientHeight);
  event.preventDefault();
}

function showBanner(advice: Advice | null): void {
  const buttons = (advice?.remedies ?? []).map((remedy, index) =>
    commandButton(index === 0 ? "primary" : "link", remedy),
  );
  fill(banner, advice && element("p", "", advice.text), ...buttons);
}

function welcome(): HTMLElement {
  return element(
    "section",
    "welcome",
    element("h1", "", "Ask about your code", element("span", "number", "1")),
    element(
      "p",
      "",
      "Each answer has footnotes. Point at one to see the code that it rests on, or click it to go there.",
    ),
    element(
      "p",
      "",
      commandButton("link", { label: "Search code", command: "search" }),
      " · ",
      commandButton("link", { label: "Review my changes", command: "reviewChanges" }),
      " · ",
      commandButton("link", { label: "History", command: "history" }),
    ),
  );
}
