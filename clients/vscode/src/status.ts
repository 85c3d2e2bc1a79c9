/** The status bar item, and what it says. */
import * as vscode from "vscode";
import { count } from "../common/labels";
import type { Status, Voyage } from "../common/protocol";
import { advise } from "./advice";
import type { Server } from "./server";

const SPINNER = "$(loading~spin)";
const MESSAGE_MS = 5000;

export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  const update = () => {
    const { status } = server;
    const [text, summary] = describeServer(server);
    const problems = status ? problemsOf(status).map((problem) => advise(problem).text) : [];
    const lines = [summary, status && describeVoyage(status.voyage), ...problems].filter(Boolean);
    const needsCare = problems.length > 0 || status?.voyage.consent === "outgrown";
    item.text = needsCare && !text.startsWith(SPINNER) ? "$(warning) Footnote" : text;
    item.tooltip = lines.join("\n");
    item.accessibilityInformation = { label: `Footnote: ${lines.join(". ")}`, role: "button" };
  };
  item.name = "Footnote";
  item.command = "footnoteEditor.status";
  update();
  item.show();
  return vscode.Disposable.from(item, server.onChange(update));
}

export async function reindex(server: Server): Promise<void> {
  const [, summary] = describeIndex(await server.call("reindex", {}));
  vscode.window.setStatusBarMessage(`Footnote: ${summary}`, MESSAGE_MS);
}

/** The item's text, and a line that says more. */
export function describeServer({ state, status }: Server): [string, string] {
  if (state.kind === "failed") return ["$(error) Footnote", state.message];
  if (state.kind === "missing") return ["$(warning) Footnote", "The server is not installed"];
  if (state.kind === "installing") return [`${SPINNER} Footnote`, "Installing the server"];
  return status ? describeIndex(status) : [`${SPINNER} Footnote`, "Starting"];
}

export function problemsOf({ warnings, lastError, voyage }: Status): string[] {
  return [...new Set([...warnings, lastError, voyage.error].flatMap((text) => text || []))];
}

/** Nothing where there is no Voyage key. */
export function describeVoyage({ state, label }: Voyage): string | undefined {
  return state === "off" ? undefined : `Voyage: ${label}`;
}

function describeIndex({ state, files, done, total, voyage }: Status): [string, string] {
  if (state === "indexing") {
    if (!total) return [`${SPINNER} Footnote`, "Looking for files"];
    return [
      `${SPINNER} Footnote ${percent(done, total)}`,
      `Indexing: ${done.toLocaleString("en")} of ${count(total, "file")}`,
    ];
  }
  if (!vscode.workspace.workspaceFolders?.length) {
    return ["$(check) Footnote", "Ready: with no folder, the open files are the workspace"];
  }
  if (state !== "ready") return ["$(circle-slash) Footnote", "Nothing is indexed"];
  const ready = `Ready: ${count(files, "file")} indexed`;
  if (voyage.state !== "embedding") return ["$(check) Footnote", ready];
  return [`${SPINNER} Footnote: Voyage ${percent(voyage.done, voyage.total)}`, ready];
}

function percent(done: number, total: number): string {
  return `${Math.floor((100 * done) / Math.max(total, 1))}%`;
}
