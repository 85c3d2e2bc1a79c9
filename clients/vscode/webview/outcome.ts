/** How an answer is going or how it ended, and what to do next. */
import type { Advice, Remedy, Turn } from "../common/messages";
import { button, type Child, element, icon } from "./dom";
import { commandButton, post } from "./host";

const SHOW_TIME_AFTER_SECONDS = 3;

export function isWithoutClaude({ status, model }: Turn): boolean {
  return status === "complete" && model === null;
}

export function outcomeView(turn: Turn, since: number): Child[] {
  const { status, error, waiting, passages } = turn;
  const again = (...remedies: Remedy[]) =>
    element(
      "div",
      "buttons",
      button("primary retry", () => post({ type: "retry" }), "Retry"),
      ...remedies.map((remedy) => commandButton("secondary", remedy)),
    );
  const problem = (kind: string, text: string) => [
    note(kind, kind, text),
    again(...(error?.remedies ?? [])),
  ];
  switch (status) {
    case "streaming": {
      const doing = passages.length > 0 ? "Claude is working…" : "Finding the code…";
      if (waiting) return [noticeView(waiting, "working", "loading")];
      return [note("working", "loading", doing, clock(since))];
    }
    case "cancelled":
      return [note("", "debug-stop", "Stopped.")];
    case "partial":
      return problem("warning", `This answer is incomplete. ${error?.text ?? ""}`);
    case "refused":
      return problem("warning", error?.text ?? "Claude declined to answer.");
    case "failed":
      return problem("error", error?.text ?? "");
    case "complete": {
      const found = passages.length > 0 ? "This code looks most relevant." : "No code matched.";
      const text = `Claude was not asked, because no API key was found. ${found}`;
      return [isWithoutClaude(turn) && note("", "info", text)];
    }
  }
}

export function noticeView({ text, remedies }: Advice, kind = "", name = "info"): HTMLElement {
  return note(kind, name, text, ...remedies.flatMap((each) => [" ", commandButton("link", each)]));
}

function note(kind: string, iconName: string, ...content: Child[]): HTMLElement {
  return element("p", `note ${kind}`, icon(iconName), element("span", "", ...content));
}

function clock(since: number): HTMLElement {
  const node = element("span", "clock");
  const show = () => {
    const seconds = Math.floor((Date.now() - since) / 1000);
    node.textContent = seconds < SHOW_TIME_AFTER_SECONDS ? "" : ` ${seconds} s`;
  };
  const timer = setInterval(() => (node.isConnected ? show() : clearInterval(timer)), 1000);
  show();
  return node;
}
