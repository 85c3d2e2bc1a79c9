// Bundles the extension and the panel into dist/, with the licences of all that went in.
import * as fs from "node:fs";
import { createRequire } from "node:module";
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
const libraries = new Set(
  inputs
    .flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [])
    .map((folder) => path.resolve(folder)),
);
// A library may come with its own dependencies already built in. The loop visits those it adds.
for (const folder of libraries) {
  const manifest = path.join(folder, "package.json");
  for (const name of Object.keys(JSON.parse(fs.readFileSync(manifest)).dependencies ?? {})) {
    const places = createRequire(manifest).resolve.paths(`${name}/`);
    libraries.add(places.map((place) => path.join(place, name)).find(fs.existsSync));
  }
}
fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", [...libraries].sort().map(notice).join("\n\n"));
fs.copyFileSync("../../LICENSE", "dist/LICENSE.txt");

function notice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|thirdparty)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file to keep.`);
  return [`===== ${name} ${version} (${license}) =====`, ...files.map(read)].join("\n\n");
}
