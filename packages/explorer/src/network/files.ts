// Files in and out: a corpus to train on, or one of the command's models.
import { InputError, Tagger } from "@backtag/toolkit";
import { beginPreparing, type Entry, failure, leftOut, preparing, saved, showModel, startTraining } from "./session.js";

/** A tab has less memory than the command. */
const MOST_BYTES = 200e6;
/** The start of a file tells what kind it is. */
const BYTES_TO_LOOK_AT = 100_000;

/** The contents of a file, with gzip undone. */
async function readContents(file: File): Promise<Blob> {
  const [first, second] = await bytesOf(file.slice(0, 2));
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
  return new Blob(chunks);
}

async function bytesOf(blob: Blob): Promise<Uint8Array> {
  return new Uint8Array(await blob.arrayBuffer());
}

/** A safetensors file begins with its header's length in eight bytes, and then the header's "{". No text does. */
function looksLikeModel(bytes: Uint8Array): boolean {
  return bytes[6] === 0 && bytes[7] === 0 && bytes[8] === 0x7b;
}

/** The scores of `backtag explain` have words and tags too, so they would pass for a corpus of one sentence. */
function looksLikeScores(bytes: Uint8Array): boolean {
  return /^\s*\{[^{]*"emissions"\s*:\s*\[/.test(new TextDecoder().decode(bytes));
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

/**
 * Shows a model, or trains on a corpus. A file that is neither gets a message, and what was there stays.
 * `others` came with it, and are only named.
 */
export async function openFile(file: File, others: File[] = []): Promise<void> {
  const { name } = file;
  const cancelled = beginPreparing(name);
  leftOut.value = others.map((other) => other.name);
  try {
    const contents = await readContents(file);
    const start = await bytesOf(contents.slice(0, BYTES_TO_LOOK_AT));
    const modelBytes = looksLikeModel(start) && (await bytesOf(contents));
    if (cancelled.aborted) return;
    if (looksLikeScores(start))
      throw new InputError("it holds scores for “backtag explain”, and is no corpus", { file: name });
    preparing.value = undefined;
    if (modelBytes) showModel(loadModel(modelBytes, name), name);
    else startTraining({ name, contents });
  } catch (error) {
    if (cancelled.aborted) return;
    preparing.value = undefined;
    const message = error instanceof InputError ? error.message : `${name}: it is damaged, or could not be read`;
    failure.value = { message };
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
    const [file, ...others] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    figure.scrollIntoView();
    openFile(file, others);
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
