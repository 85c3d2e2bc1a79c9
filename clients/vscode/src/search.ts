/** Passages in a quick pick, each previewed in the editor as it is highlighted. */
import * as vscode from "vscode";
import type { Found, Passage, Place } from "../common/protocol";
import { advise } from "./advice";
import { activeEditor } from "./editors";
import { isCancellation, messageOf, showError, withoutIcons } from "./notify";
import { openExcerpt } from "./opening";
import { Preview } from "./preview";
import type { Server } from "./server";

const LIMIT = 20;
const TYPING_DELAY_MS = 150;
const PREVIEW_CHARACTERS = 200;

type Item = vscode.QuickPickItem & { passage?: Passage };
type Picker = vscode.QuickPick<Item>;

export function search(server: Server): void {
  let timer: NodeJS.Timeout | undefined;
  let request = new vscode.CancellationTokenSource();
  const restart = () => {
    clearTimeout(timer);
    request.cancel();
    return (request = new vscode.CancellationTokenSource()).token;
  };
  const run = async () => {
    const [query, token] = [picker.value.trim(), restart()];
    await fill(picker, server.call("search", { query, limit: LIMIT }, token), token);
    return !token.isCancellationRequested;
  };
  const update = () => {
    restart();
    picker.busy = picker.value.trim() !== "";
    if (picker.busy) timer = setTimeout(run, TYPING_DELAY_MS);
    else picker.items = [];
  };
  const picker = createPicker(server, "Search Code", "Describe the code, or name it", async () => {
    // While it is busy, the rows are the last query's.
    if (picker.busy && !(await run())) return undefined;
    return picker.items.find((item) => item === picker.activeItems[0]) ?? picker.items[0];
  });
  // Not in the published types, but without it rows that contain the query jump the ranking.
  Object.assign(picker, { sortByLabel: false });
  const editor = activeEditor();
  if (editor?.selection.isSingleLine) picker.value = editor.document.getText(editor.selection);
  picker.onDidChangeValue(update);
  picker.onDidHide(restart);
  update();
}

export async function findRelated(server: Server, place: Place): Promise<void> {
  const picker: Picker = createPicker(
    server,
    "Related Code",
    "Filter",
    async () => picker.activeItems[0],
  );
  picker.matchOnDescription = true;
  picker.busy = true;
  await fill(picker, server.call("related", place));
  picker.items = picker.items.map((item) => ({ ...item, alwaysShow: false }));
}

function createPicker(
  server: Server,
  title: string,
  placeholder: string,
  accepted: () => Promise<Item | undefined>,
): Picker {
  const picker = vscode.window.createQuickPick<Item>();
  const preview = new Preview();
  let chosen: Passage | undefined;
  picker.title = `Footnote: ${title}`;
  picker.placeholder = placeholder;
  picker.onDidChangeActive(([item]) => {
    // The first row is highlighted by each keystroke, which should not move the editor.
    if (item?.passage && (item !== picker.items[0] || preview.isUsed)) preview.show(item.passage);
  });
  picker.onDidAccept(async () => {
    chosen ??= (await accepted())?.passage;
    if (chosen) picker.hide();
  });
  picker.onDidHide(async () => {
    picker.dispose();
    await preview.close();
    if (chosen) await openExcerpt(server, chosen).catch(showError);
  });
  picker.show();
  return picker;
}

async function fill(picker: Picker, found: Promise<Found>, token?: vscode.CancellationToken) {
  const note = (icon: string, text: string) => ({
    label: `$(${icon}) ${withoutIcons(advise(text).text)}`,
    alwaysShow: true,
  });
  const items = await found.then(
    ({ passages, notices }) => [
      ...(passages.length > 0 ? passages.map(toItem) : [note("info", "Nothing found")]),
      ...notices.map((notice) => note("info", notice)),
    ],
    (error) => (isCancellation(error) ? [] : [note("error", messageOf(error))]),
  );
  if (token?.isCancellationRequested) return;
  picker.items = items;
  picker.busy = false;
}

function toItem(passage: Passage): Item {
  const { symbol, label, reason, text } = passage;
  const preview = text
    .slice(0, 10 * PREVIEW_CHARACTERS)
    .replace(/\s+/g, " ")
    .trim();
  return {
    passage,
    label: withoutIcons(symbol ?? label),
    description: withoutIcons([symbol && label, reason].filter(Boolean).join("  ·  ")),
    detail: withoutIcons(preview.slice(0, PREVIEW_CHARACTERS)),
    alwaysShow: true,
  };
}
