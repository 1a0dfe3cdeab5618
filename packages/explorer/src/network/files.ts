// Files in and out: a corpus to train on, or one of the command's models.
import { InputError, parseCorpus, Tagger } from "@backtag/toolkit";
import type { Origin } from "./samples.js";
import { type Entry, failure, saved, showModel, startTraining } from "./session.js";

/** A tab has less memory than the command. */
const MOST_BYTES = 200e6;

/** The bytes of a file, with gzip undone. */
async function readBytes(file: File): Promise<Uint8Array> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzip = first === 0x1f && second === 0x8b;
  const reader = (isGzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream()).getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    chunks.push(chunk.value);
    size += chunk.value.length;
    if (size > MOST_BYTES) {
      throw new InputError(`it passes this page’s limit of ${MOST_BYTES / 1e6} MB`, { file: file.name });
    }
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** A safetensors file begins with its header's length in eight bytes, and then the header's "{". No text does. */
function looksLikeModel(bytes: Uint8Array): boolean {
  return bytes[6] === 0 && bytes[7] === 0 && bytes[8] === 0x7b;
}

/** The scores of `backtag explain` have words and tags too, so they would pass for a corpus of one sentence. */
function looksLikeScores(bytes: Uint8Array): boolean {
  return /^\s*\{[^{]*"emissions"\s*:\s*\[/.test(new TextDecoder().decode(bytes.subarray(0, 100_000)));
}

/** The figures tag plain text, so a model that needs more is refused before they meet it. */
function loadModel(bytes: Uint8Array, file: string): Tagger {
  const tagger = Tagger.load(bytes, { file });
  const { columns, tokenVectorSize } = tagger.description;
  if (columns > 0 || tokenVectorSize > 0) {
    throw new InputError("this model needs extra columns or vectors for each token, and the page has only text", {
      file,
    });
  }
  return tagger;
}

/** Shows a model, or trains on a corpus. A file that is neither gets a message, and what was there stays. */
export async function openFile(origin: Origin): Promise<void> {
  const { file, encoding } = origin;
  const { name } = file;
  failure.value = undefined;
  try {
    const bytes = await readBytes(file);
    if (looksLikeScores(bytes))
      throw new InputError("it holds scores for “backtag explain”, and is no corpus", { file: name });
    if (looksLikeModel(bytes)) showModel(loadModel(bytes, name), name);
    else startTraining({ name, origin, ...parseCorpus(bytes, { file: name, encoding }) });
  } catch (error) {
    const message = error instanceof InputError ? error.message : `${name}: it is damaged, or could not be read`;
    failure.value = { message, origin };
  }
}

/** Lets the reader drop a file anywhere on the page, since a near miss would make the browser leave it. */
export function acceptDrops(figure: HTMLElement): void {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    figure.classList.add("dropping");
  });
  addEventListener("dragleave", () => figure.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    figure.classList.remove("dropping");
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    figure.scrollIntoView();
    openFile({ file });
  });
}

/** Downloads the model as a file that the command can use, named for its corpus and its age. */
export function saveModel({ label, corpus, model: { value: model } }: Entry): void {
  const stem = (corpus?.name ?? label).replace(/^the |(\.\w+)?(\.gz)?$/g, "");
  const name = corpus ? `${stem} ${model.moment ?? "untrained"}` : stem;
  const href = URL.createObjectURL(new Blob([model.tagger.save().slice()]));
  Object.assign(document.createElement("a"), { href, download: `${name.replaceAll(" ", "-")}.safetensors` }).click();
  saved.add(model);
  // Some browsers read it only after the reader has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
