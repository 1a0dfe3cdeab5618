// Builds dist/explorer.html and dist/label.html. Each is one file, with its styles and script inside it.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { build, noticesOf } from "./notices.js";

const ROOT = "packages/explorer";

/** The files that have gone into the explorer, which is built first. */
const pageInputs = [];

async function bundle(entry, constants = {}) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, text]) => [name, JSON.stringify(text)]));
  const options = { bundle: true, minify: true, write: false, format: "iife", target: "es2023", define };
  const { outputFiles, inputs } = await build({ entryPoints: [entry], ...options });
  pageInputs.push(...inputs);
  return outputFiles[0].text;
}

/** The page is passed around alone, so it carries its own licence and its libraries'. */
function licences() {
  const text = `## backtag\n\n${readFileSync("LICENSE", "utf8")}\n${noticesOf(pageInputs)}`;
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const summary = "<summary>Licences of this page and the libraries in it</summary>";
  return `<details id="licences">${summary}<p style="white-space: pre-line">${escaped}</p></details>`;
}

/** Puts each part in place of the comment that names it. */
function fill(template, parts) {
  return template.replace(/<!-- (policy|styles|script) -->/g, (_, name) => parts[name]);
}

async function buildExplorer() {
  const script = await bundle(`${ROOT}/src/main.ts`, {
    WORKER_SOURCE: await bundle(`${ROOT}/src/network/worker.ts`),
    ENGLISH_CORPUS: readFileSync("examples/data/english.conll", "utf8"),
    CHINESE_CORPUS: readFileSync("examples/data/chinese.conll", "utf8"),
  });
  // The browser itself then refuses any request, and any script but ours.
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
  ];
  const parts = {
    policy: `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
    styles: `<style>${await bundle(`${ROOT}/styles/index.css`)}</style>`,
    script: `<script>${script}</script>`,
  };
  const template = readFileSync(`${ROOT}/page.html`, "utf8").replace("</footer>", (end) => licences() + end);
  writeFileSync("dist/explorer.html", fill(template, parts));
}

/** The server of `backtag label` sends this page's security policy as a header. */
async function buildLabelPage() {
  const folder = "packages/label/src/page";
  const parts = {
    styles: `<style>${await bundle(`${folder}/styles.css`)}</style>`,
    script: `<script>${await bundle(`${folder}/main.tsx`)}</script>`,
  };
  writeFileSync("dist/label.html", fill(readFileSync(`${folder}/page.html`, "utf8"), parts));
}

export async function buildPage() {
  await buildExplorer();
  await buildLabelPage();
}
