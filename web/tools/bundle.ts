/** Writes `dist/` from `src/`, the manual and the engine in `generated/`. */

import { createHash } from "node:crypto";
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build } from "esbuild";
import { manualPages } from "./manual.ts";

/** With gzip. A guard against growth that nobody has noticed. */
const MOST_BYTES = 2_000_000;
const common: BuildOptions = {
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "eof",
  // The bindings name their one import once for each function in it.
  logOverride: { "duplicate-object-key": "silent" },
};

await rm("dist", { recursive: true, force: true });
await writeFile("generated/manual.json", JSON.stringify(manualPages()));

const worker = await build({
  ...common,
  entryPoints: ["src/worker/main.ts"],
  write: false,
  // The bindings use it only to find the engine, which the page hands over.
  define: { "import.meta.url": '""' },
});

// Names that change with the contents keep a cache from mixing two builds.
const page = await build({
  ...common,
  alias: { "engine.wasm": "./generated/engine_bg.wasm", "manual.json": "./generated/manual.json" },
  entryPoints: { main: "src/main.ts", page: "src/styles/page.css" },
  outdir: "dist",
  format: "esm",
  entryNames: "[name]-[hash]",
  loader: { ".wasm": "file", ".json": "file" },
  define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0]?.text) },
  metafile: true,
});
let html = await readFile("src/index.html", "utf8");
for (const name of Object.keys(page.metafile.outputs).map((path) => basename(path))) {
  html = html.replace(`"${name.replace(/-\w+\./, ".")}"`, `"${name}"`);
}
await writeFile("dist/index.html", html);
for (const name of ["icon.svg", "icon.png", "manifest.webmanifest"])
  await copyFile(`src/${name}`, `dist/${name}`);

// A browser renews its offline copy only when this script changes, so it has a hash of all the other files.
const hash = createHash("sha256");
for (const name of await readdir("dist")) hash.update(await readFile(`dist/${name}`));
await build({
  ...common,
  entryPoints: ["src/worker/offline.ts"],
  outdir: "dist",
  banner: { js: `// ${hash.digest("base64")}` },
  define: { FILES: JSON.stringify(await readdir("dist")) },
});

let bytes = 0;
for (const name of await readdir("dist")) bytes += gzipSync(await readFile(`dist/${name}`)).length;
console.log(`web/dist: ${Math.round(bytes / 1000)} kB with gzip`);
if (process.argv.includes("--check-size") && bytes >= MOST_BYTES) {
  throw new Error(`the page has grown past ${MOST_BYTES} bytes`);
}
