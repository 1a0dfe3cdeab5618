// Before the first epoch, a pretrained transformer encodes every sentence that the run will see.
import { withThreads } from "@backtag/autograd";
import { countTokens, InputError, inLowerCase, type Tokens } from "@backtag/corpus";
import { chunksOf } from "../chunks.js";
import { asModelInput } from "../model/input.js";
import { type Pretrained, pretrainedSupport } from "../model/pretrained.js";
import { recipeOf } from "../model/recipes.js";
import { DEFAULT_KIND } from "../settings.js";
import { yieldToEvents } from "./meter.js";
import type { ReadyOptions, TrainOptions } from "./options.js";
import type { Run } from "./prepare.js";

/** Progress is reported, and `signal` is checked, after about this many tokens. */
const TOKENS_AT_ONCE = 2500;

/** Finds the transformer that the options name, if any, and runs a function during which it encodes no sentence twice. */
export async function withPretrained<Options extends TrainOptions, Result>(
  options: Options,
  run: (options: Options & ReadyOptions) => Promise<Result>,
): Promise<Result> {
  const pretrained = await findPretrained(options);
  const ready = { ...options, pretrained };
  return pretrained ? pretrained.remember(() => run(ready)) : run(ready);
}

async function findPretrained(options: TrainOptions): Promise<Pretrained | undefined> {
  const { pretrained, from, signal, pretrainedLayers: layers, model = DEFAULT_KIND } = options;
  const old = from?.description.pretrained;
  if (pretrained === undefined) {
    if (layers && !old) throw new InputError("pretrainedLayers needs a pretrained transformer");
    return old;
  }
  if (!recipeOf(model).encoders.network) {
    throw new InputError(`a ${model} model has no network, and so no use for a pretrained transformer`);
  }
  if (from) {
    if (old && (typeof pretrained === "string" ? pretrained === old.name : pretrained.fingerprint === old.fingerprint))
      return old;
    const has = old ? `the transformer ${old.name}` : "no transformer";
    throw new InputError(
      `the model to go on from has ${has}, and that cannot be changed; leave out pretrained, or train afresh`,
    );
  }
  if (typeof pretrained === "string" && pretrainedSupport.find)
    return pretrainedSupport.find(pretrained, { layers, signal });
  if (typeof pretrained === "string" || typeof pretrained?.vectorsOf !== "function") {
    throw new InputError(
      'pretrained must come from readPretrained of "backtag/pretrained" or, in Node, be a name or a folder',
    );
  }
  if (layers && layers !== pretrained.layers) {
    throw new InputError(
      `${pretrained.name} was read with ${pretrained.layers} layers, so pretrainedLayers cannot be ${layers}`,
    );
  }
  return pretrained;
}

/**
 * Fills the transformer's cache with the run's sentences. If `signal` stops it, it throws, since there is no model yet.
 */
export async function encodeSentences(
  { train, dev, state }: Run,
  { workers = [], signal, onEncode }: TrainOptions,
): Promise<void> {
  const { description } = state.model;
  const { pretrained, settings } = description;
  if (!pretrained) return;
  const all: Tokens[] = [
    ...train,
    ...(settings.lowerCase > 0 ? train.map(inLowerCase) : []),
    ...asModelInput(description, dev),
  ];
  const total = countTokens(all);
  let done = 0;
  for (const chunk of chunksOf(all, TOKENS_AT_ONCE, ({ tokens }) => tokens.length)) {
    signal?.throwIfAborted();
    withThreads(workers, () => pretrained.vectorsOf(chunk));
    done += countTokens(chunk);
    await onEncode?.({ fraction: done / total });
    await yieldToEvents();
  }
}
