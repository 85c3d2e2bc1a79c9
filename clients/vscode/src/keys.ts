/** Keys live in SecretStorage and reach the server in its environment, which no trace records. */
import * as vscode from "vscode";

const KEYS = [
  {
    variable: "ANTHROPIC_API_KEY",
    label: "Anthropic API key",
    detail: "Lets Claude answer your questions.",
  },
  {
    variable: "VOYAGE_API_KEY",
    label: "Voyage API key",
    detail: "Optional. Adds Voyage's vectors to search. Footnote asks before it uploads code.",
  },
  {
    variable: "FOOTNOTE_TEAM_URL",
    label: "Team database URL",
    detail: "Optional. A PostgreSQL connection string, for your team's published repositories.",
  },
];

export async function storedKeys(secrets: vscode.SecretStorage): Promise<Record<string, string>> {
  const keys: Record<string, string> = {};
  for (const { variable } of KEYS) {
    const value = await secrets.get(variable);
    if (value) keys[variable] = value;
  }
  return keys;
}

export async function setKeys(secrets: vscode.SecretStorage): Promise<void> {
  const stored = await storedKeys(secrets);
  const source = (variable: string) =>
    stored[variable] ? "stored" : process.env[variable] ? `from ${variable}` : "";
  const key = await vscode.window.showQuickPick(
    KEYS.map((key) => ({ ...key, description: source(key.variable) })),
    { title: "Footnote: Set Keys", placeHolder: "Which key?" },
  );
  if (!key) return;
  const value = await vscode.window.showInputBox({
    title: `Footnote: ${key.label}`,
    placeHolder: key.label,
    prompt: `It is kept in the editor's secret storage.${stored[key.variable] ? " Leave this empty to remove the stored one." : ""}`,
    password: true,
    ignoreFocusOut: true,
  });
  if (value === undefined) return;
  await (value.trim() ? secrets.store(key.variable, value.trim()) : secrets.delete(key.variable));
}
