import * as vscode from "vscode";
import { count } from "../common/labels";
import type { ConversationSummary } from "../common/protocol";
import type { Conversations } from "./conversations";
import { showError, withoutIcons } from "./notify";
import type { Server } from "./server";

const DELETE = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Delete Conversation" };

type Item = vscode.QuickPickItem & { summary: ConversationSummary };

/** The id of the conversation that the user picks. They can also delete some on the way. */
export async function pickConversation(
  server: Server,
  conversations: Conversations,
): Promise<string | undefined> {
  const { conversations: stored = [] } = await server.call("history", {});
  const summaries = [...unstored(conversations, stored), ...stored];
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = "Footnote: History";
  picker.placeholder =
    summaries.length > 0 ? "Reopen a conversation" : "Nothing has been asked in this workspace yet";
  picker.matchOnDescription = true;
  picker.items = summaries.map(toItem);

  const remove = async (item: Item) => {
    const { id, title } = item.summary;
    picker.ignoreFocusOut = true;
    const confirmed = await vscode.window.showWarningMessage(
      "Delete this conversation?",
      { modal: true, detail: title },
      "Delete",
    );
    if (confirmed) {
      await conversations.delete(id);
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

/** Those whose first answer is still being written. */
function unstored({ busy }: Conversations, stored: ConversationSummary[]): ConversationSummary[] {
  return [...busy].flatMap(({ id, turns: [first] }) => {
    if (!id || !first || stored.some((each) => each.id === id)) return [];
    const [title, about] = [first.question, first.chips[0]?.label ?? null];
    return { id, title, about, updatedAt: new Date().toISOString(), answerCount: 0 };
  });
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
    detail: `${when}  ·  ${summary.answerCount ? count(summary.answerCount, "answer") : "answering"}`,
    buttons: [DELETE],
  };
}
