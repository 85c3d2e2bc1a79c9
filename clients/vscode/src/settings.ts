import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { isProgram } from "./programs";

/** The settings that the server reads. One that the user has not set is null. */
export function serverSettings(context: vscode.ExtensionContext): Record<string, unknown> {
  const sections: { properties: object }[] =
    context.extension.packageJSON.contributes.configuration;
  const names = sections
    .flatMap((section) => Object.keys(section.properties))
    .map((name) => name.replace("footnote.", ""))
    .filter((name) => name !== "serverPath");
  return Object.fromEntries(names.map((name) => [name, userValue(name) ?? null]));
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
