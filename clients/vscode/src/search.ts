/** Passages in a quick pick, each previewed in the editor as it is highlighted. */
import * as vscode from "vscode";
import { fullLocation, shortLocation } from "../common/labels";
import type { Found, Passage, Place } from "../common/protocol";
import { isCancellation, messageOf, showError, withoutIcons } from "./notify";
import { activeEditor, openLines } from "./places";
import type { Server } from "./server";

const LIMIT = 20;
const TYPING_DELAY_MS = 150;
const PREVIEW_CHARACTERS = 200;

type Item = vscode.QuickPickItem & { passage?: Passage };

export function search(server: Server): void {
  const picker = createPicker("Footnote: Search Code", "Describe the code, or name it");
  let timer: NodeJS.Timeout | undefined;
  let request: vscode.CancellationTokenSource | undefined;
  const cancel = () => {
    clearTimeout(timer);
    request?.cancel();
  };
  const update = () => {
    cancel();
    const query = picker.value.trim();
    const { token } = (request = new vscode.CancellationTokenSource());
    picker.busy = query !== "";
    if (!query) picker.items = [];
    else
      timer = setTimeout(
        () => void fill(picker, server.call("search", { query, limit: LIMIT }, token), token),
        TYPING_DELAY_MS,
      );
  };
  // Not in the published types, but without it rows that contain the query jump the ranking.
  Object.assign(picker, { sortByLabel: false });
  const editor = activeEditor();
  if (editor?.selection.isSingleLine) picker.value = editor.document.getText(editor.selection);
  picker.onDidChangeValue(update);
  picker.onDidHide(cancel);
  update();
}

export async function findRelated(server: Server, place: Place): Promise<void> {
  const picker = createPicker("Footnote: Related Code", "Filter");
  picker.matchOnDescription = true;
  picker.busy = true;
  await fill(picker, server.call("related", place));
  picker.items = picker.items.map((item) => ({ ...item, alwaysShow: false }));
}

function createPicker(title: string, placeholder: string): vscode.QuickPick<Item> {
  const picker = vscode.window.createQuickPick<Item>();
  const before = vscode.window.activeTextEditor;
  const selection = before?.selection;
  let goBack = false;
  let accepted = false;
  picker.title = title;
  picker.placeholder = placeholder;
  picker.onDidChangeActive(([item]) => {
    // The first row is highlighted by each keystroke, which should not move the editor.
    if (!item?.passage || (item === picker.items[0] && !goBack)) return;
    goBack = true;
    openLines(item.passage, { preserveFocus: true }).catch(() => undefined);
  });
  picker.onDidAccept(() => {
    const passage = picker.activeItems[0]?.passage;
    if (!passage) return;
    accepted = true;
    picker.hide();
    openLines(passage).catch(showError);
  });
  picker.onDidHide(() => {
    picker.dispose();
    if (!goBack || accepted || !before) return;
    void vscode.window.showTextDocument(before.document, {
      viewColumn: before.viewColumn,
      selection,
    });
  });
  picker.show();
  return picker;
}

async function fill(
  picker: vscode.QuickPick<Item>,
  found: Promise<Found>,
  token?: vscode.CancellationToken,
) {
  const note = (icon: string, text: string) => ({
    label: `$(${icon}) ${withoutIcons(text)}`,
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
  const preview = passage.text
    .slice(0, 10 * PREVIEW_CHARACTERS)
    .replace(/\s+/g, " ")
    .trim();
  return {
    passage,
    label: withoutIcons(passage.symbol ?? shortLocation(passage)),
    description: withoutIcons(
      [fullLocation(passage), passage.reason].filter(Boolean).join("  ·  "),
    ),
    detail: withoutIcons(preview.slice(0, PREVIEW_CHARACTERS)),
    alwaysShow: true,
  };
}
