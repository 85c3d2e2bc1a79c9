/** Keys live in SecretStorage and reach the server in its environment, which no trace records. */
import * as vscode from "vscode";

export const ANTHROPIC_KEY = {
  variable: "ANTHROPIC_API_KEY",
  label: "Anthropic API key",
  detail: "Lets Claude answer your questions. Create one at platform.claude.com.",
  button: "Set an API Key",
};
export const KEYS = [
  ANTHROPIC_KEY,
  {
    variable: "VOYAGE_API_KEY",
    label: "Voyage API key",
    detail: "Optional. Adds Voyage's vectors to search. Footnote asks before it uploads code.",
    button: "Set a Voyage Key",
  },
  {
    variable: "FOOTNOTE_TEAM_URL",
    label: "Team database URL",
    detail: "Optional. A PostgreSQL connection string, for your team's published repositories.",
    button: "Set the Team's URL",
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

/** Asks for the key of that variable, or first for which key. Gives what the user changed. */
export async function enterKey(secrets: vscode.SecretStorage, variable?: string) {
  const stored = await storedKeys(secrets);
  const source = (variable: string) =>
    stored[variable] ? "stored" : process.env[variable] ? `from ${variable}` : "";
  const key =
    KEYS.find((key) => key.variable === variable) ??
    (await vscode.window.showQuickPick(
      KEYS.map((key) => ({ ...key, description: source(key.variable) })),
      { title: "Footnote: Set Keys", placeHolder: "Which key?" },
    ));
  if (!key) return undefined;
  const removal = stored[key.variable] ? " Leave this empty to remove the stored one." : "";
  const typed = await vscode.window.showInputBox({
    title: `Footnote: ${key.label}`,
    placeHolder: key.label,
    prompt: `${key.detail} It is kept in the editor's secret storage.${removal}`,
    password: true,
    ignoreFocusOut: true,
  });
  const value = typed?.trim();
  if (value === undefined || !(value || removal)) return undefined;
  await (value ? secrets.store(key.variable, value) : secrets.delete(key.variable));
  return { ...key, isSaved: value !== "" };
}
