// The state of part 5: a list of models, of which one is shown. Training and opening files only ever add to the list,
// so no click can cost the reader a model or a corpus.
import { parseCorpus, type Sentence, type Tagger, train } from "@backtag/toolkit";
import { computed, type Signal, signal } from "@preact/signals";
import { type CorpusSummary, SETTINGS } from "./protocol.js";
import { type Model, Run } from "./run.js";
import { type NamedCorpus, SAMPLES } from "./samples.js";

const MOST_CHARACTERS = 1000;

/** A sample's untrained network, a run, or a model from a file, which has no corpus. */
export interface Entry {
  label: string;
  model: Signal<Model>;
  corpus?: NamedCorpus;
  summary?: CorpusSummary;
  run?: Run;
}

/** Work that the reader waits for, and can cancel. */
interface Preparation {
  name: string;
  canceller: AbortController;
}

export const entries = signal<Entry[]>([]);
export const shown = signal<Entry>();
/** The file that is being read, or the corpus of a run that has yet to take its first step. */
export const preparing = signal<Preparation>();
/** Why the latest file or run came to nothing. */
export const failure = signal<{ message: string; corpus?: NamedCorpus }>();
/** The files that were dropped together with the latest one, and not opened. */
export const leftOut = signal<string[]>([]);
/** The models that the reader has downloaded. */
export const saved = new WeakSet<Model>();

/** What the reader has typed into figure 11. */
export const typed = signal<string>();
/** What that figure's field holds. */
export const wholeText = computed(
  () => typed.value ?? (SAMPLES.find((sample) => sample === shown.value?.corpus) ?? SAMPLES[0]).example,
);
/** As much of it as can be tagged at every key. */
export const ownSentence = computed(() => [...wholeText.value].slice(0, MOST_CHARACTERS).join(""));

// The list does not outlive the tab, so the browser asks first.
addEventListener("beforeunload", (event) => {
  if (entries.value.some(({ run, model }) => run && !saved.has(model.value))) event.preventDefault();
});

/** Messages about earlier files go when the reader gives another command. */
export function clearMessages(): void {
  failure.value = undefined;
  leftOut.value = [];
}

/** A run that goes out of sight is paused, and can be continued later. */
export function show(entry: Entry): void {
  const run = shown.value?.run;
  if (run?.phase.value === "training") run.advance(1);
  shown.value = entry;
}

function add(entry: Entry): Entry {
  entries.value = [...entries.value, entry];
  return entry;
}

/** Makes the networks that training would begin with, so that the figures have something to show. */
export async function showUntrained(): Promise<void> {
  for (const corpus of SAMPLES) {
    let heldOut: readonly Sentence[] = [];
    const stop = new AbortController();
    const onStart = ({ dev }: { dev: readonly Sentence[] }): void => {
      heldOut = dev;
      stop.abort();
    };
    const { sentences, warnings } = parseCorpus(await corpus.contents.text());
    const tagger = await train(sentences, { ...SETTINGS, signal: stop.signal, onStart });
    const model = signal({ tagger, name: "the untrained network", heldOut });
    add({ label: `Untrained, for ${corpus.name}`, model, corpus, summary: { size: sentences.length, warnings } });
  }
  shown.value ??= entries.value[0];
}

/** Shows a model from a file. */
export function showModel(tagger: Tagger, file: string): void {
  const name = `the ${tagger.settings.model} model in ${file}`;
  show(add({ label: file, model: signal({ tagger, name, heldOut: [] }) }));
}

/** Gives up the work that the reader is waiting for. */
export function cancelPreparing(): void {
  preparing.value?.canceller.abort();
  preparing.value = undefined;
}

/** Begins a wait, in place of any other. The signal tells if it is cancelled. */
export function beginPreparing(name: string): AbortSignal {
  cancelPreparing();
  failure.value = undefined;
  preparing.value = { name, canceller: new AbortController() };
  return preparing.value.canceller.signal;
}

/** Trains a new network for this many steps. It joins the list with its first, so a corpus at fault changes nothing. */
export async function startTraining(corpus: NamedCorpus, steps = Infinity): Promise<void> {
  const cancelled = beginPreparing(corpus.name);
  let entry: Entry | undefined;
  try {
    const run: Run = new Run((model) => {
      if (entry) entry.model.value = model;
      else {
        const label = `Run ${entries.value.filter((other) => other.run).length + 1}, on ${corpus.name}`;
        entry = add({ label, model: signal(model), corpus, summary: run.summary, run });
        show(entry);
        preparing.value = undefined;
      }
    });
    cancelled.onabort = (): void => run.abandon("it was cancelled");
    await run.train(corpus, steps);
  } catch (error) {
    if (cancelled.aborted) return;
    failure.value = { message: `Could not train on ${corpus.name}: ${(error as Error).message}`, corpus };
    if (!entry) preparing.value = undefined;
  }
}
