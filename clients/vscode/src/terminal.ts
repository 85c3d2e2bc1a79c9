import * as vscode from "vscode";

/**
 * The selected text, or else the last command and its output. Extensions can read these only
 * through the clipboard, whose text is put back.
 */
export async function terminalSelection(): Promise<string> {
  const { clipboard } = vscode.env;
  const saved = await clipboard.readText();
  try {
    await clipboard.writeText("");
    for (const what of ["Selection", "LastCommandAndLastCommandOutput"]) {
      if (!vscode.window.activeTerminal) break;
      await vscode.commands.executeCommand(`workbench.action.terminal.copy${what}`);
      const text = await clipboard.readText();
      if (text.trim()) return text;
    }
  } finally {
    await clipboard.writeText(saved);
  }
  throw new Error("Select some text in the terminal first.");
}
