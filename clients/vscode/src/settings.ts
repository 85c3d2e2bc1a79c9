import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { contributes } from "../package.json";
import { isProgram } from "./programs";

/** Their names, without `footnote.` */
export const SETTINGS = contributes.configuration
  .flatMap((section) => Object.keys(section.properties))
  .map((name) => name.replace("footnote.", ""));

/** The environment variable that the server reads when the setting is empty. */
export function variableOf(setting: string): string {
  const name = setting.replace(/[A-Z]/g, "_$&").toUpperCase();
  return /^(ANTHROPIC_|VOYAGE_BASE_URL)/.test(name) ? name : `FOOTNOTE_${name}`;
}

/** The settings that the server reads. One that the user has not set is null. */
export function serverSettings(): Record<string, unknown> {
  const names = SETTINGS.filter((name) => name !== "serverPath");
  return Object.fromEntries(names.map((name) => [name, userValue(name) ?? null]));
}

/** In a remote window, settings of machine scope are only on the Remote tab. */
export function openSettings(query: string): Thenable<unknown> {
  const command = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  return vscode.commands.executeCommand(`workbench.action.${command}`, { query });
}

export function provider(): unknown {
  return userValue("provider") || process.env[variableOf("provider")];
}

export function configuredProgram(): string | undefined {
  const value = String(userValue("serverPath") ?? "").trim();
  if (!value) return undefined;
  const program = value.replace(/^~(?=[/\\])/, () => os.homedir());
  if (!path.isAbsolute(program) || !isProgram(program)) {
    throw new Error(`The setting footnote.serverPath is not the full path of a program: ${value}`);
  }
  return program;
}

/** Never a workspace's value: a repository must not choose a program, an endpoint or a cost. */
function userValue(name: string): unknown {
  return vscode.workspace.getConfiguration("footnote").inspect(name)?.globalValue;
}
