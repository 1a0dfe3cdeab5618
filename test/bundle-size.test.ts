// A page that only tags should not pay for the readers and their tables of encodings.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { build as buildWithVite, type Rolldown } from "vite";
import { afterAll, expect, test } from "vitest";

const project = mkdtempSync(join(tmpdir(), "backtag-bundle-"));
afterAll(() => rmSync(project, { recursive: true, force: true }));
const page = join(project, "page.js");
mkdirSync(join(project, "node_modules"));
symlinkSync(process.cwd(), join(project, "node_modules/backtag"), "junction");
writeFileSync(
  page,
  `import { Tagger } from "backtag/ner";
  const tagger = Tagger.load(new Uint8Array(await (await fetch("model.safetensors")).arrayBuffer()));
  console.log(tagger.tag("Ines left Porto."));`,
);

const BUNDLERS = {
  async esbuild() {
    const { outputFiles } = await build({
      entryPoints: [page],
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
    });
    return outputFiles[0].text;
  },
  async Vite() {
    const { output } = (await buildWithVite({
      root: project,
      logLevel: "silent",
      // As for an installed package, the package.json that counts is the one at its root.
      resolve: { preserveSymlinks: true },
      build: { write: false, rolldownOptions: { input: page } },
    })) as Rolldown.RolldownOutput;
    return output[0].code;
  },
};

test.each(Object.entries(BUNDLERS))("with %s, a page that only tags is under 150 kB, minified", async (_, bundle) => {
  const code = await bundle();
  expect(code).toContain("WebAssembly.Instance");
  expect(code.length).toBeLessThan(150_000);
});
