import * as vscode from "vscode";
import { Asking } from "./asking";
import { Conversations } from "./conversations";
import { Draft } from "./draft";
import { requireEditor, selectedPlace } from "./editors";
import { pickConversation } from "./history";
import { Explainer } from "./hover";
import { followEdits } from "./marks";
import { showMenu } from "./menu";
import { pickModel } from "./models";
import { INSTALL, showError, tell } from "./notify";
import { openTarget } from "./opening";
import { Panel } from "./panel";
import { findRelated, search } from "./search";
import { Server } from "./server";
import { openSettings } from "./settings";
import { Setup } from "./setup";
import { createStatusItem, reindex } from "./status";
import { provideTexts } from "./texts";
import { Walkthrough } from "./walkthrough";

/** What a link in a hover stands for: a footnote, or without a number the whole answer. */
interface Link {
  conversation: string;
  id: string;
  number?: number;
}

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Footnote", { log: true });
  const server = (running = new Server(context, log));
  const conversations = new Conversations(server, context.workspaceState);
  const draft = new Draft();
  const walkthrough = new Walkthrough(context.extension.id);
  const setup = new Setup(context, server, conversations, walkthrough);
  const panel = new Panel(context, server, setup, conversations, draft);
  const asking = new Asking(conversations, draft, panel);
  const explainer = new Explainer(conversations, (conversation) => asking.show(conversation));

  const openLink = async ({ conversation, id, number }: Link) => {
    const found = await conversations.find(conversation);
    if (number === undefined) await asking.show(found);
    else await openTarget(server, found, id, { list: "references", number });
  };

  // The language client registers the server's own `footnote.*` commands, hence another prefix.
  const commands: Record<string, (...args: never[]) => unknown> = {
    askAboutCode: () => asking.compose(true),
    askAboutWorkspace: () => asking.compose(false),
    askAboutTerminal: () => asking.aboutTerminal(),
    newConversation: () => asking.startOver(),
    // The Explorer's menu passes the chosen files second. Other menus pass other things there.
    addToQuestion: (_: unknown, files: unknown) => asking.add(Array.isArray(files) ? files : []),
    explainError: () => asking.explainError(),
    whyIsThisHere: () => asking.whyIsThisHere(),
    reviewChanges: () => asking.reviewChanges(),
    explain: () => explainer.explain(),
    chooseModel: async () => {
      const model = await pickModel(server);
      if (!model) return;
      draft.set({ model });
      await panel.compose();
    },
    retry: () => Promise.all([conversations.shown.retry(draft.takeModel()), panel.compose()]),
    stop: () => {
      explainer.stop();
      void conversations.shown.stop();
    },
    openLink,
    related: () => findRelated(server, selectedPlace(requireEditor())),
    search: () => search(server),
    history: async () => {
      const id = await pickConversation(server, conversations);
      if (id) await asking.show(await conversations.find(id));
    },
    status: () => showMenu(server),
    reindex: () => reindex(server),
    allowVoyage: () => server.call("consent", {}),
    stopVoyage: async () => {
      await server.call("consent", { allow: false });
      tell("info", "This workspace's code is no longer sent to Voyage.");
    },
    getStarted: () => walkthrough.open(),
    install: () => setup.install(),
    setKeys: (variable?: string) => setup.setKey(variable),
    doctor: () => setup.check(),
    openSetting: openSettings,
    showLog: () => log.show(),
    restart: () => server.restart(),
  };
  const reporting = async (work: () => unknown) => {
    try {
      await work();
    } catch (error) {
      showError(error, ...(server.state.kind === "missing" ? [INSTALL] : []));
    }
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(
      vscode.commands.registerCommand(`footnoteEditor.${name}`, (...args: never[]) =>
        reporting(() => run(...args)),
      ),
    );
  }

  // Code actions ask the server to show their result, which here has better places to go.
  const actions: Record<string, (argument: never) => unknown> = {
    "footnote.ask": (question) => asking.fromAction(question),
    "footnote.related": (place) => findRelated(server, place),
    "footnote.show": openLink,
  };
  server.middleware.executeCommand = (command, args, next) => {
    const { show, ...argument } = args[0] ?? {};
    const run = show && actions[command];
    return run ? reporting(() => run(argument)) : next(command, args);
  };

  context.subscriptions.push(log, createStatusItem(server), followEdits(), provideTexts());
  void server.restart();
  void conversations.restore();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
