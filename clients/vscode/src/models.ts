import * as vscode from "vscode";
import { runCommand, withoutIcons } from "./notify";
import type { Server } from "./server";

const OTHER = { label: "Another model…" };
const SETTING = { label: "$(gear) Change the default…" };

/** The model that the user picks for one question. */
export async function pickModel(server: Server): Promise<string | undefined> {
  const title = "Footnote: Model for the Next Question";
  const items = server.call("models", {}).then((offer): vscode.QuickPickItem[] => [
    ...offer.models.map(({ id, label }) => ({
      label: id,
      description: id === offer.default ? "default" : "",
      detail: withoutIcons(label),
    })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    OTHER,
    SETTING,
  ]);
  const choice = await vscode.window.showQuickPick(items, { title });
  if (choice === SETTING) return void (await runCommand("openSetting", "footnote.model"));
  if (choice !== OTHER) return choice?.label;
  const name = await vscode.window.showInputBox({ title, placeHolder: "The model's id" });
  return name?.trim() || undefined;
}
