/** The way out of the panel, to the extension. */
import type { FromPanel, PanelCommand } from "../common/messages";
import { button, icon, iconButton } from "./dom";

const COPIED_MS = 1200;

export const host = acquireVsCodeApi<{ draft: string }>();

export function post(message: FromPanel): void {
  host.postMessage(message);
}

export function commandButton(
  className: string,
  label: string,
  command: PanelCommand,
): HTMLElement {
  return button(className, () => post({ type: "command", command }), label);
}

export function copyButton(label: string, text: () => string): HTMLElement {
  const node = iconButton("copy", label, () => {
    post({ type: "copy", text: text() });
    node.replaceChildren(icon("check"));
    setTimeout(() => node.replaceChildren(icon("copy")), COPIED_MS);
  });
  return node;
}
