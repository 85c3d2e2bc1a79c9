/** The menu behind the status bar item. It opens at once, even if the server has hung. */
import * as vscode from "vscode";
import { count } from "../common/labels";
import type { Details, Status } from "../common/protocol";
import { advise } from "./advice";
import { activeEditor } from "./editors";
import { RESTART, runCommand, SHOW_LOG, showError, tell, withoutIcons } from "./notify";
import type { Server } from "./server";
import { describeServer, describeVoyage, problemsOf } from "./status";

const SILENCE_MS = 3000;

type Row = vscode.QuickPickItem & { run?: () => unknown };

const ACTIONS = [
  command("$(search) Search Code", "search"),
  command("$(history) Show History", "history"),
  command("$(key) Set Keys", "setKeys"),
  command("$(pulse) Check the Set-up", "doctor"),
  command("$(output) Show Log", "showLog"),
  command("$(debug-restart) Restart the Server", "restart"),
];
const INSTALL = command("$(cloud-download) Install the Server", "install");
const ALLOW = command("$(cloud-upload) Allow Uploads to Voyage", "allowVoyage");
const STOP = command("$(debug-stop) Stop Uploads to Voyage", "stopVoyage");
const SILENT: Row = {
  label: "$(warning) The server is not responding",
  description: RESTART.label,
  run: () => runCommand(RESTART.command),
};

export function showMenu(server: Server): void {
  const picker = vscode.window.createQuickPick<Row>();
  const list = (late: Row[]) => {
    picker.items = [
      fact("info", describeServer(server)[1]),
      ...(server.status ? statusRows(server, server.status) : []),
      ...late,
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      ...(server.state.kind === "missing" ? [INSTALL] : ACTIONS),
    ];
  };
  picker.title = "Footnote";
  picker.onDidAccept(() => {
    const run = picker.activeItems[0]?.run;
    picker.hide();
    Promise.resolve(run?.()).catch(showError);
  });
  picker.onDidHide(() => picker.dispose());
  list([]);
  picker.busy = server.state.kind === "running";
  picker.show();
  if (!picker.busy) return;

  const uri = activeEditor()?.document.uri;
  const timer = setTimeout(() => list([SILENT]), SILENCE_MS);
  void server
    .call("status", { uri: uri?.scheme === "file" ? uri.toString() : undefined })
    .then(fileRows, () => [])
    .then((rows) => {
      clearTimeout(timer);
      list(rows);
      picker.busy = false;
    });
}

function statusRows(server: Server, status: Status): Row[] {
  const { voyage, skippedCount } = status;
  const voyageState = describeVoyage(voyage);
  const skipped = {
    label: `$(eye-closed) ${count(skippedCount, "file")} skipped`,
    description: "See which, and why",
    run: () => showSkipped(server),
  };
  return [
    ...problemsOf(status).map((problem) => fact("warning", problem)),
    ...(skippedCount ? [skipped] : []),
    ...(voyageState ? [fact("info", voyageState)] : []),
    ...(voyage.canAllow ? [ALLOW] : []),
    ...(voyage.canStop ? [STOP] : []),
  ];
}

function fileRows({ file }: Details): Row[] {
  if (!file) return [];
  const verdict = file.indexed ? "is indexed" : `is not indexed: ${file.reason}`;
  return [fact("info", `${file.path} ${verdict}`)];
}

async function showSkipped(server: Server): Promise<void> {
  const { skipped, skippedCount } = await server.call("status", {});
  const rows = skipped.map(({ path, reason }) => ({
    label: withoutIcons(path),
    detail: withoutIcons(advise(reason).text),
    run: () => tell("info", `${path} is skipped: ${reason}`),
  }));
  const some = skipped.length < skippedCount ? `The first ${skipped.length} of ` : "";
  const row = await vscode.window.showQuickPick<Row>(
    [
      ...rows,
      command(
        "$(gear) Change the limits, or include ignored files",
        "openSetting",
        "@ext:footnote.footnote index",
      ),
    ],
    { title: `Footnote: ${some}${count(skippedCount, "skipped file")}`, matchOnDetail: true },
  );
  await row?.run?.();
}

/** A row cuts a long line short, so a click shows all of it, with what to do. */
function fact(level: "info" | "warning", text: string): Row {
  const run = () => tell(level, text, ...(level === "warning" ? [SHOW_LOG] : []));
  return { label: `$(${level}) ${withoutIcons(advise(text).text)}`, run };
}

function command(label: string, name: string, argument?: string): Row {
  return { label, run: () => runCommand(name, argument) };
}
