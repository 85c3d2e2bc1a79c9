import * as vscode from "vscode";
import { count } from "../common/labels";
import type { ConversationSummary } from "../common/protocol";
import type { Conversation } from "./conversation";
import { showError, withoutIcons } from "./notify";
import type { Server } from "./server";

const DELETE = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Delete Conversation" };

type Item = vscode.QuickPickItem & { summary: ConversationSummary };

/** The id of the conversation that the user picks. They can also delete some on the way. */
export async function pickConversation(
  server: Server,
  shown: Conversation,
): Promise<string | undefined> {
  const { conversations = [] } = await server.call("history", {});
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = "Footnote: History";
  picker.placeholder =
    conversations.length > 0
      ? "Reopen a conversation"
      : "Nothing has been asked in this workspace yet";
  picker.matchOnDescription = true;
  picker.items = conversations.map(toItem);

  const remove = async (item: Item) => {
    const { id, title } = item.summary;
    picker.ignoreFocusOut = true;
    const confirmed = await vscode.window.showWarningMessage(
      "Delete this conversation?",
      { modal: true, detail: title },
      "Delete",
    );
    if (confirmed) {
      await server.call("deleteConversation", { conversation: id });
      if (shown.id === id) shown.clear();
      picker.items = picker.items.filter((each) => each !== item);
    }
    picker.ignoreFocusOut = false;
  };
  picker.onDidTriggerItemButton(({ item }) => remove(item).catch(showError));
  picker.show();
  const picked = await new Promise<Item | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.activeItems[0]));
    picker.onDidHide(() => resolve(undefined));
  });
  picker.dispose();
  return picked?.summary.id;
}

function toItem(summary: ConversationSummary): Item {
  const when = new Date(summary.updatedAt).toLocaleString(vscode.env.language, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return {
    summary,
    label: withoutIcons(summary.title),
    description: withoutIcons(summary.about ?? ""),
    detail: `${when}  ·  ${count(summary.answerCount, "answer")}`,
    buttons: [DELETE],
  };
}
