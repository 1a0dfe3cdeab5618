// A page that only tags should not pay for the readers, whose tables of encodings are larger than all the rest.
import { build } from "esbuild";
import { expect, test } from "vitest";

async function bundledSize(contents: string) {
  const stdin = { contents, resolveDir: process.cwd() };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  return outputFiles[0].contents.length;
}

test("a page that loads a model and tags is under 110 kB, minified", async () => {
  const size = await bundledSize(`
    import { Tagger } from "backtag/ner";
    const tagger = Tagger.load(new Uint8Array(await (await fetch("model.safetensors")).arrayBuffer()));
    console.log(tagger.tag("Ines left Porto."));
  `);
  expect(size).toBeGreaterThan(10_000);
  expect(size).toBeLessThan(110_000);
});
