/** The status bar item, and the menu behind it. */
import * as vscode from "vscode";
import { count } from "../common/labels";
import type { Status } from "../common/protocol";
import { withoutIcons } from "./notify";
import { activePlace } from "./places";
import type { Server } from "./server";

const SPINNER = "$(loading~spin)";
const MESSAGE_MS = 5000;
const ACTIONS = {
  search: "$(search) Search Code",
  history: "$(history) Show History",
  reindex: "$(refresh) Reindex the Workspace",
  setKeys: "$(key) Set Keys",
  showLog: "$(output) Show Log",
  restart: "$(debug-restart) Restart the Server",
};

export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  const update = () => {
    const [label, ...details] = describe(server);
    item.text = label;
    item.tooltip = details.join("\n");
    item.accessibilityInformation = { label: `Footnote: ${details.join(". ")}`, role: "button" };
  };
  item.name = "Footnote";
  item.command = "footnoteEditor.status";
  update();
  item.show();
  return vscode.Disposable.from(item, server.onChange(update));
}

export async function showStatus(server: Server): Promise<void> {
  const [, ...facts] = describe(server);
  const uri = activePlace()?.uri;
  if (uri && server.state.kind === "running") {
    const { file } = await server.call("status", { uri }).catch(() => ({ file: undefined }));
    if (file)
      facts.push(
        file.indexed ? `${file.path} is indexed` : `${file.path} is not indexed: ${file.reason}`,
      );
  }
  const actions =
    server.state.kind === "missing" ? { install: "$(cloud-download) Install the Server" } : ACTIONS;
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { command?: string }>(
    [
      ...facts.map((fact) => ({ label: `$(info) ${withoutIcons(fact)}`, fact })),
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      ...Object.entries(actions).map(([command, label]) => ({ label, command })),
    ],
    { title: "Footnote" },
  );
  if (choice?.command) await vscode.commands.executeCommand(`footnoteEditor.${choice.command}`);
  // A row cuts a long line short.
  else if (choice)
    void vscode.window.showInformationMessage("Footnote", {
      modal: true,
      detail: facts.join("\n"),
    });
}

export async function reindex(server: Server): Promise<void> {
  const [, summary] = describeIndex(await server.call("reindex", {}));
  vscode.window.setStatusBarMessage(`Footnote: ${summary}`, MESSAGE_MS);
}

/** The item's text, then lines of detail. */
function describe({ state, status }: Server): [string, ...string[]] {
  if (state.kind === "failed") return ["$(error) Footnote", state.message];
  if (state.kind === "missing") return ["$(warning) Footnote", "The server is not installed"];
  if (state.kind === "installing") return [`${SPINNER} Footnote`, "Installing the server"];
  if (!status) return [`${SPINNER} Footnote`, "Starting"];
  const problems = [...status.warnings, status.lastError, status.voyage?.error].flatMap(
    (text) => text || [],
  );
  const [text, summary] = describeIndex(status);
  return [
    problems.length > 0 && !text.startsWith(SPINNER) ? "$(warning) Footnote" : text,
    summary,
    ...(status.skippedCount ? [`${count(status.skippedCount, "file")} skipped`] : []),
    ...problems,
  ];
}

function describeIndex({ state, files, done, total, voyage }: Status): [string, string] {
  if (state === "indexing") {
    if (!total) return [`${SPINNER} Footnote`, "Looking for files"];
    return [
      `${SPINNER} Footnote ${percent(done, total)}`,
      `Indexing: ${done.toLocaleString("en")} of ${count(total, "file")}`,
    ];
  }
  if (state !== "ready") return ["$(circle-slash) Footnote", "Nothing is indexed"];
  const ready = `Ready: ${count(files, "file")} indexed`;
  if (voyage?.state !== "embedding") return ["$(check) Footnote", ready];
  const progress = percent(voyage.done, voyage.total);
  return [
    `${SPINNER} Footnote: Voyage ${progress}`,
    `${ready}, ${progress} embedded by ${voyage.model}`,
  ];
}

function percent(done: number, total: number): string {
  return `${Math.floor((100 * done) / Math.max(total, 1))}%`;
}
