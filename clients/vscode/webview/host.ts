/** The way out of the panel, to the extension. */
import type { FromPanel, Remedy } from "../common/messages";
import { button, icon, iconButton } from "./dom";

const COPIED_MS = 1200;

export const host = acquireVsCodeApi<{ draft: string }>();

export function post(message: FromPanel): void {
  host.postMessage(message);
}

export function commandButton(className: string, remedy: Remedy): HTMLButtonElement {
  return button(className, () => post({ type: "command", remedy }), remedy.label);
}

export function copyButton(label: string, message: () => FromPanel): HTMLElement {
  const node = iconButton("copy", label, () => {
    post(message());
    node.replaceChildren(icon("check"));
    setTimeout(() => node.replaceChildren(icon("copy")), COPIED_MS);
  });
  return node;
}
