// Bundles the extension and the panel into dist/, with the licences of all that went in.
import * as fs from "node:fs";
import * as path from "node:path";
import { build } from "esbuild";

const common = { bundle: true, minify: true, metafile: true, outdir: "dist", target: "es2022" };

fs.rmSync("dist", { recursive: true, force: true });
const results = await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
  build({
    ...common,
    entryPoints: [
      { in: "webview/main.ts", out: "panel" },
      { in: "webview/styles/index.css", out: "panel" },
    ],
    loader: { ".ttf": "file" },
  }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const libraries = inputs.flatMap(
  (input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
fs.writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  [...new Set(libraries)].sort().map(notice).join("\n\n"),
);
fs.copyFileSync("../../LICENSE", "dist/LICENSE.txt");

function notice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|thirdparty)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file to keep.`);
  return [`===== ${name} ${version} (${license}) =====`, ...files.map(read)].join("\n\n");
}
