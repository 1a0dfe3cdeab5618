// The state of part 5: a list of models, of which one is shown. Training and opening files only ever add to the list,
// so no click can cost the reader a model or a corpus.
import { type Sentence, type Tagger, train } from "@backtag/toolkit";
import { computed, type Signal, signal } from "@preact/signals";
import { SETTINGS } from "./protocol.js";
import { type Model, Run } from "./run.js";
import { type NamedCorpus, type Origin, SAMPLES } from "./samples.js";

/** A sample's untrained network, a run, or a model from a file, which has no corpus. */
export interface Entry {
  label: string;
  model: Signal<Model>;
  corpus?: NamedCorpus;
  run?: Run;
}

export const entries = signal<Entry[]>([]);
export const shown = signal<Entry>();
/** The corpus of a run that has yet to take its first step. */
export const preparing = signal<NamedCorpus>();
/** Why the latest file or run came to nothing. */
export const failure = signal<{ message: string; origin?: Origin }>();
/** The models that the reader has downloaded. */
export const saved = new WeakSet<Model>();

/** What the reader has typed into figure 11, and the sentence that it tags. */
export const typed = signal<string>();
export const ownSentence = computed(
  () => typed.value ?? (SAMPLES.find((sample) => sample === shown.value?.corpus) ?? SAMPLES[0]).example,
);

// The list does not outlive the tab, so the browser asks first.
addEventListener("beforeunload", (event) => {
  if (entries.value.some(({ run, model }) => run && !saved.has(model.value))) event.preventDefault();
});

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
    const tagger = await train(corpus.sentences, { ...SETTINGS, signal: stop.signal, onStart });
    const model = signal({ tagger, name: "the untrained network", heldOut });
    add({ label: `Untrained, for ${corpus.name}`, model, corpus });
  }
  shown.value ??= entries.value[0];
}

/** Shows a model from a file. */
export function showModel(tagger: Tagger, file: string): void {
  const name = `the ${tagger.settings.model} model in ${file}`;
  show(add({ label: file, model: signal({ tagger, name, heldOut: [] }) }));
}

/** Trains a new network for this many steps. It joins the list with its first, so a corpus at fault changes nothing. */
export async function startTraining(corpus: NamedCorpus, steps = Infinity): Promise<void> {
  failure.value = undefined;
  preparing.value = corpus;
  const endPreparing = (): void => {
    if (preparing.value === corpus) preparing.value = undefined;
  };
  let entry: Entry | undefined;
  try {
    const run: Run = new Run((model) => {
      if (entry) entry.model.value = model;
      else {
        const label = `Run ${entries.value.filter((other) => other.run).length + 1}, on ${corpus.name}`;
        entry = add({ label, model: signal(model), corpus, run });
        show(entry);
        endPreparing();
      }
    });
    await run.train(corpus.sentences, steps);
  } catch (error) {
    failure.value = { message: `Could not train on ${corpus.name}: ${(error as Error).message}` };
    endPreparing();
  }
}
