import * as vscode from "vscode";
import { Conversation } from "./conversation";
import { pickConversation } from "./history";
import { explainInHover, withPanelLink } from "./hover";
import { setKeys } from "./keys";
import { showError } from "./notify";
import { Panel } from "./panel";
import { requirePlace } from "./places";
import { findRelated, search } from "./search";
import { Server } from "./server";
import { createStatusItem, reindex, showStatus } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Footnote", { log: true });
  const server = (running = new Server(context, log));
  const conversation = new Conversation(server);
  const panel = new Panel(context, server, conversation);

  const begin = (withSelection: boolean) => {
    conversation.clear();
    return panel.compose(withSelection);
  };
  const reopen = async (id: string | undefined) => {
    if (!id) return;
    await conversation.open(id);
    await panel.compose(false);
  };

  // The language client registers the server's own `footnote.*` commands, hence another prefix.
  const commands: Record<string, (...args: never[]) => unknown> = {
    askAboutCode: () => begin(true),
    askAboutWorkspace: () => begin(false),
    newConversation: () => begin(false),
    openConversation: reopen,
    stop: () => conversation.stop(),
    explain: () => explainInHover(server, reopen),
    related: () => findRelated(server, requirePlace()),
    search: () => search(server),
    history: async () => reopen(await pickConversation(server, conversation)),
    status: () => showStatus(server),
    reindex: () => reindex(server),
    allowVoyage: () => server.call("consent", {}),
    stopVoyage: async () => {
      await server.call("consent", { allow: false });
      void vscode.window.showInformationMessage(
        "This workspace's code is no longer sent to Voyage.",
      );
    },
    setKeys: () => setKeys(context.secrets),
    showLog: () => log.show(),
    restart: () => server.restart(),
    install: () => server.install(),
  };
  const reporting = async (work: () => unknown) => {
    try {
      await work();
    } catch (error) {
      void showError(error, server.state.kind === "missing" ? { Install: "install" } : {});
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
  server.middleware.executeCommand = (command, args, next) => {
    const { show, ...argument } = args[0] ?? {};
    if (show && command === "footnote.related")
      return reporting(() => findRelated(server, argument));
    if (show && command === "footnote.ask") {
      return reporting(() => Promise.all([begin(false), conversation.ask(argument)]));
    }
    if (command === "footnote.show" && argument.conversation) {
      return reporting(() => reopen(argument.conversation));
    }
    return next(command, args);
  };

  server.middleware.provideHover = async (document, position, token, next) => {
    const hover = await next(document, position, token);
    return hover && withPanelLink(server, hover, document.uri, position.line).catch(() => hover);
  };

  context.subscriptions.push(log, createStatusItem(server));
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
