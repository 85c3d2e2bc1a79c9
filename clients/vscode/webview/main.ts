import type { ServerState, ToPanel } from "../common/messages";
import { applyEvent, type Turn } from "../common/turn";
import { Composer } from "./composer";
import { type Child, element, fill } from "./dom";
import { preview } from "./excerpts";
import { commandButton, post } from "./host";
import { TurnView } from "./turn";

// The page follows a streaming answer while it is scrolled this near to its end.
const NEAR_END_PIXELS = 40;

const turns = element("div", "turns");
const scroller = element("main", "", turns, welcome());
const banner = element("div", "banner");
const announcer = element("div", "announcer");
const composer = new Composer();
let views: TurnView[] = [];
const changed = new Set<TurnView>();

announcer.role = banner.role = "status";
document.body.append(scroller, banner, composer.root, announcer);
scroller.onscroll = () => preview.place();

addEventListener("message", ({ data }: MessageEvent<ToPanel>) => receive(data));
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  if (preview.visible) preview.hide();
  else if (views.at(-1)?.turn.status === "streaming") post({ type: "stop" });
  else composer.focus();
});
addEventListener("focus", () => {
  // A click in the answer is the start of a text selection, which the question box would end.
  if (document.activeElement === document.body && !scroller.matches(":hover")) composer.focus();
});
post({ type: "ready" });

function receive(message: ToPanel): void {
  switch (message.type) {
    case "conversation":
      return showConversation(message.turns);
    case "turn":
      return update(message.turn.id, () => message.turn);
    case "event":
      return update(message.event.id, (turn) => applyEvent(turn, message.event));
    case "server":
      return fill(banner, ...serverBanner(message.state));
    case "selection":
      return composer.setSelection(message.label);
    case "compose":
      return composer.focus(message.withSelection);
  }
}

function showConversation(all: Turn[]): void {
  preview.hide();
  views = all.map((turn) => {
    const view = views.find((each) => each.turn.id === turn.id) ?? new TurnView(turn);
    view.turn = turn;
    view.render();
    return view;
  });
  fill(turns, ...views.map((view) => view.root));
  scroller.scrollTop = views.at(-1)?.root.offsetTop ?? 0;
  updateComposer();
}

/** Events come faster than frames, so drawing waits for the next frame. */
function update(id: string, change: (turn: Turn) => Turn): void {
  const view = views.find((each) => each.turn.id === id);
  if (!view) return;
  const wasStreaming = view.turn.status === "streaming";
  view.turn = change(view.turn);
  if (wasStreaming)
    announcer.textContent =
      view.turn.status === "streaming" ? "" : (view.turn.error ?? view.turn.markdown);
  if (changed.size === 0) requestAnimationFrame(draw);
  changed.add(view);
  updateComposer();
}

function draw(): void {
  const following =
    scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  changed.forEach((view) => view.render());
  changed.clear();
  if (following && !preview.visible) follow();
  preview.place();
}

/** Scrolls to the end, but never takes the start of an answer from someone who is reading it. */
function follow(): void {
  const last = views.at(-1)?.root;
  if (!last) return;
  if (last.getBoundingClientRect().top > -1) scroller.scrollTop = last.offsetTop;
  else scroller.scrollTop = scroller.scrollHeight;
}

function updateComposer(): void {
  const last = views.at(-1)?.turn;
  composer.setConversation(last?.status === "streaming", last?.question);
}

function serverBanner(state: ServerState): Child[] {
  const text = (message: string) => element("p", "", message);
  switch (state.kind) {
    case "missing":
      return [
        text("Footnote's server is not installed."),
        commandButton("primary", "Install", "install"),
      ];
    case "installing":
      return [text("Installing the server. A question will wait for it.")];
    case "failed":
      return [
        text(state.message),
        commandButton("primary", "Restart", "restart"),
        commandButton("link", "Show Log", "showLog"),
      ];
    default:
      return [];
  }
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
      commandButton("link", "Search code", "search"),
      " · ",
      commandButton("link", "History", "history"),
      " · ",
      commandButton("link", "Set keys", "setKeys"),
    ),
  );
}
