// Builds the server's wheel into dist/, for the extension's one-click install.
import { spawnSync } from "node:child_process";

const pip = ["-m", "pip", "wheel", "--no-deps", "--ignore-requires-python", "-w", "dist", "../.."];
const builders = [
  ["uv", ["build", "--wheel", "--no-create-gitignore", "--out-dir", "dist", "../.."]],
  ["python3", pip],
  ["python", pip],
];

const builds = ([program, args]) => spawnSync(program, args, { stdio: "inherit" }).status === 0;
if (!builders.some(builds)) {
  console.error("Could not build the server's wheel. That needs uv, or Python with pip.");
  process.exit(1);
}
