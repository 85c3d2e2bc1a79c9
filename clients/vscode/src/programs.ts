/** Finding and running programs, never ones that an opened folder supplies. */
import { spawn } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as readline from "node:readline";
import * as vscode from "vscode";

export const WINDOWS = process.platform === "win32";

// Each of these can lead Python or uv to code in the workspace.
const DROPPED = ["PATH", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX"];

/** Every program of that name on PATH, best first. */
export function findPrograms(name: string): string[] {
  return searchPath()
    .map((folder) => path.join(folder, WINDOWS ? `${name}.exe` : name))
    .filter((file) => isProgram(file) && !inWorkspace(file));
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return !fs.lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

export function environment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !DROPPED.includes(name.toUpperCase()),
  );
  return { ...Object.fromEntries(kept), PATH: searchPath().join(path.delimiter) };
}

export interface RunOptions {
  cwd: string;
  signal: AbortSignal;
  onLine: (line: string) => void;
}

/** Whether the program succeeded. Throws only when aborted. */
export async function run(program: string, args: string[], options: RunOptions): Promise<boolean> {
  const { cwd, signal, onLine } = options;
  const child = spawn(program, args, {
    cwd,
    signal,
    env: environment(),
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  for (const input of [child.stdout, child.stderr]) {
    readline.createInterface({ input }).on("line", onLine);
  }
  child.on("error", (error) => onLine(error.message));
  const code = await new Promise((resolve) => child.on("close", resolve));
  signal.throwIfAborted();
  return code === 0;
}

function searchPath(): string[] {
  // uv and pipx install here, and an editor started from the desktop often lacks it on PATH.
  const userPrograms = path.join(os.homedir(), ".local", "bin");
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), userPrograms];
  return [...new Set(folders)].filter((folder) => path.isAbsolute(folder) && !inWorkspace(folder));
}

function inWorkspace(file: string): boolean {
  const roots = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    spellings(uri.fsPath),
  );
  return spellings(file).some((spelling) => roots.some((root) => contains(root, spelling)));
}

function spellings(file: string): string[] {
  try {
    return [file, fs.realpathSync.native(file)];
  } catch {
    return [file];
  }
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
