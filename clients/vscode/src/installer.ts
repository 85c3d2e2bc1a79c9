/** Installs the bundled wheel into an environment of its own, in the extension's storage. */
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { findPrograms, isProgram, run, type RunOptions, WINDOWS } from "./programs";
import { provider } from "./settings";

const OLDEST_MINOR = 11;
const SUITABLE = `import sys, venv, ensurepip; sys.exit(sys.version_info < (3, ${OLDEST_MINOR}))`;
// Each is a provider, and the extra that brings its packages.
const CLOUDS = ["bedrock", "vertex", "foundry", "aws"];
const DONE = "installed";
const DAY = 24 * 60 * 60 * 1000;

export interface Installed {
  program: string;
  outdated: boolean;
}

/**
 * Every install gets a new folder, marked when complete. So an interrupted install is never used,
 * two windows can install at once, and an upgrade leaves a running server's files alone.
 */
export class Installer {
  private readonly storage: string;
  private readonly bundled: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.bundled = context.asAbsolutePath("dist");
  }

  /** The install of the bundled wheel, or else the newest install of another. */
  async find(): Promise<Installed | undefined> {
    const all = await this.folders();
    const usable = all.filter(({ complete }) => complete);
    if (!usable[0]) return undefined;
    const { prefix } = await this.wheel();
    const current = usable.find(({ folder }) => folder.startsWith(prefix));
    // By now no window still runs one of the others.
    if (current && current.age > DAY) {
      for (const other of all) if (other !== current && other.age > DAY) void remove(other.folder);
    }
    return { program: programIn((current ?? usable[0]).folder, "footnote"), outdated: !current };
  }

  async install(title: string): Promise<string> {
    const { requirement, prefix } = await this.wheel();
    const folder = await fs.mkdtemp(prefix);
    try {
      await vscode.window.withProgress(
        { title, location: vscode.ProgressLocation.Notification, cancellable: true },
        (progress, token) => {
          const controller = new AbortController();
          token.onCancellationRequested(() => controller.abort(new vscode.CancellationError()));
          const onLine = (line: string) => this.log.info(line);
          const options = { cwd: this.storage, signal: controller.signal, onLine };
          return this.fill(folder, requirement, options, (message) => progress.report({ message }));
        },
      );
      await fs.writeFile(path.join(folder, DONE), "");
      return programIn(folder, "footnote");
    } catch (error) {
      await remove(folder);
      throw error;
    }
  }

  private async fill(
    folder: string,
    requirement: string,
    options: RunOptions,
    report: (message: string) => void,
  ) {
    const step = async (message: string, program: string, ...args: string[]) => {
      report(message);
      this.log.info([program, ...args].join(" "));
      if (!(await run(program, args, options))) {
        throw new Error(`The server could not be installed: ${message} failed. The log says why.`);
      }
    };
    const [creating, downloading] = ["creating its environment", "installing its packages"];
    const python = programIn(folder, "python");

    for (const uv of findPrograms("uv")) {
      if (!(await run(uv, ["--version"], options))) continue;
      await step(creating, uv, "venv", "--no-project", "--python", `>=3.${OLDEST_MINOR}`, folder);
      await step(
        downloading,
        uv,
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        python,
        requirement,
      );
      return;
    }
    for (const [program, ...flags] of pythons()) {
      if (!(await run(program, [...flags, "-I", "-c", SUITABLE], options))) continue;
      await step(creating, program, ...flags, "-I", "-m", "venv", folder);
      await step(downloading, python, "-I", "-m", "pip", "install", "--no-input", requirement);
      return;
    }
    throw new Error(
      `Installing the server needs uv (docs.astral.sh/uv), or Python 3.${OLDEST_MINOR} or later ` +
        "with its venv module (python.org). Get either one, then try again.",
    );
  }

  private async wheel(): Promise<{ requirement: string; prefix: string }> {
    const name = (await fs.readdir(this.bundled)).find((name) => name.endsWith(".whl"));
    if (!name) throw new Error("This build carries no server. Build it with `npm run package`.");
    const file = path.join(this.bundled, name);
    const extras = ["team", ...CLOUDS.filter((cloud) => cloud === provider())].join(",");
    const hash = createHash("sha256")
      .update(await fs.readFile(file))
      .update(extras)
      .digest("hex");
    const prefix = path.join(this.storage, `server-${hash.slice(0, 8)}-`);
    return { requirement: `${file}[${extras}]`, prefix };
  }

  /** Newest first. */
  private async folders() {
    const names = (await fs.readdir(this.storage)).filter((name) => name.startsWith("server-"));
    const folders = names.map(async (name) => {
      const folder = path.join(this.storage, name);
      const marker = await fs.stat(path.join(folder, DONE)).catch(() => undefined);
      const stats = marker ?? (await fs.stat(folder).catch(() => undefined));
      // The environment's Python is a link, which breaks when that Python is uninstalled.
      const complete = marker !== undefined && isProgram(programIn(folder, "python"));
      return { folder, complete, age: stats ? Date.now() - stats.mtimeMs : 0 };
    });
    return (await Promise.all(folders)).sort((a, b) => a.age - b.age);
  }
}

/** The system's own may be too old, with a newer one beside it under a longer name. */
function pythons(): [string, ...string[]][] {
  const versioned = Array.from({ length: 9 }, (_, later) => `python3.${OLDEST_MINOR + later}`);
  const programs = ["python3", "python", ...versioned].flatMap(findPrograms);
  const launchers = WINDOWS ? findPrograms("py") : [];
  return [
    ...launchers.map((py): [string, string] => [py, "-3"]),
    ...programs.map((program): [string] => [program]),
  ];
}

function programIn(folder: string, name: string): string {
  return WINDOWS ? path.join(folder, "Scripts", `${name}.exe`) : path.join(folder, "bin", name);
}

/** Windows refuses while a file is in use. A later start tries again. */
function remove(folder: string): Promise<void> {
  return fs.rm(folder, { recursive: true, force: true }).catch(() => undefined);
}
