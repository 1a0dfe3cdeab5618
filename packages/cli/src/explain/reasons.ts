// Why a trained model tags a sentence as it does.

import { lookup, noGrad, unsqueeze } from "@backtag/autograd";
import { sentenceOf, type Tokens } from "@backtag/corpus";
import { FeatureEncoder } from "@backtag/ner";
import { InputError, type Tagger } from "@backtag/toolkit";
import { asModelInput, type TaggerDecoder } from "@backtag/toolkit/internal";
import { changes, show, table } from "./tables.js";

const PATHS = 5;
const FEATURES = 3;

/** One token's tag in the best path, and what spoke for it. */
interface Choice {
  token: string;
  tag: string;
  emission: number;
  /** The score of the move into this tag: at the first token, the start score. */
  transition: number;
  marginal: number;
  /** The likeliest other tag, if the rules allow one. */
  runnerUp: { tag: string; marginal: number } | null;
  /** The features that add most to this tag's emission, beyond what they add to the runner-up's. */
  features: { feature: string; margin: number }[];
}

/** What `--json` prints. */
export interface Reasons {
  tokens: Choice[];
  /** The end score of the last tag. */
  end: number;
  /** The likeliest paths, best first. */
  paths: { path: string[]; probability: number }[];
}

export function findReasons(tagger: Tagger, text: string): Reasons {
  const sentence = sentenceOf(text, tagger.description.splitting);
  if (sentence.tokens.length === 0) throw new InputError("the sentence is empty, so there is nothing to explain");
  return noGrad(() => {
    const decoder = tagger.decoder();
    const { crf } = decoder;
    const { tags } = crf;
    const emissions = unsqueeze(decoder.emissions([sentence]), 0); // [1, time, tags]
    const [marginals] = crf.marginals(emissions).toArray<number[][][]>();
    const [ranked] = crf.nBest(emissions, undefined, { n: PATHS });
    const [{ path }] = ranked;
    const decisiveFeatures = featureWeigher(decoder, sentence);

    const tokens = path.map((tag, t): Choice => {
      const others = [...tags.keys()].filter((other) => other !== tag && marginals[t][other] > 0);
      const rival = others.sort((a, b) => marginals[t][b] - marginals[t][a]).at(0);
      return {
        token: sentence.tokens[t],
        tag: tags[tag],
        emission: emissions.data[t * tags.length + tag],
        transition: t === 0 ? crf.start.data[tag] : crf.transitions.data[path[t - 1] * tags.length + tag],
        marginal: marginals[t][tag],
        runnerUp: rival === undefined ? null : { tag: tags[rival], marginal: marginals[t][rival] },
        features: rival === undefined ? [] : decisiveFeatures(t, tag, rival),
      };
    });
    const paths = ranked.map(({ path, probability }) => ({ path: path.map((tag) => tags[tag]), probability }));
    return { tokens, end: crf.end.data[path[path.length - 1]], paths };
  });
}

/** Makes a function that finds the features of token `t` that raise `tag` furthest above `rival`. */
function featureWeigher(
  { model, memberWeights }: TaggerDecoder,
  sentence: Tokens,
): (t: number, tag: number, rival: number) => Choice["features"] {
  const { encoder } = model.members[model.members.length - 1];
  if (!(encoder instanceof FeatureEncoder)) return () => [];
  const [{ weights }, factor] = [encoder, memberWeights[memberWeights.length - 1]];
  const { from, to } = encoder.encode(asModelInput(model.description, [sentence]));
  return (t, tag, rival) => {
    const own = from.filter((_, i) => to[i] === t);
    const rows = encoder.shareTags(lookup(weights.weight, own)).toArray<number[][]>();
    const margins = rows.map((row, i) => ({
      feature: weights.names[own[i]],
      margin: factor * (row[tag] - row[rival]),
    }));
    const inFavour = margins.filter(({ margin }) => margin > 0);
    return inFavour.sort((a, b) => b.margin - a.margin).slice(0, FEATURES);
  };
}

/** The reasons in words, a paragraph or a table at a time. */
export function describeReasons({ tokens, end, paths }: Reasons): string[] {
  const choices = tokens.map(({ token, tag, emission, transition, marginal, runnerUp }) => [
    token,
    tag,
    ...[emission, transition, marginal].map((value) => value.toFixed(3)),
    runnerUp?.tag ?? "",
    runnerUp?.marginal.toFixed(3) ?? "",
  ]);
  const score = tokens.reduce((total, { emission, transition }) => total + emission + transition, end);
  const words = tokens.map(({ token }) => token);
  const ranked = paths.map(({ path, probability }) => [probability.toFixed(4), changes(path, paths[0].path, words)]);
  const weighed = tokens
    .filter(({ features }) => features.length > 0)
    .map(({ token, tag, runnerUp, features }) => [
      token,
      `${tag} over ${runnerUp?.tag}`,
      features.map(({ feature, margin }) => `${feature} +${margin.toFixed(2)}`).join("  "),
    ]);
  const ofFeatures = "The features that counted most, and how far each raises the chosen tag above the runner-up:";
  return [
    `These are the tags of the best path. An emission says how well the tag fits the token, and a transition how
well it follows the tag before (or begins the sentence). A marginal is the tag's probability over all paths.`,
    table([["token", "tag", "emission", "transition", "marginal", "runner-up", "marginal"], ...choices], [0, 1, 5]),
    `The emissions, the transitions and the end score of ${show(end, 3)} add up to ${show(score, 3)}.
These are the likeliest paths, each shown by the tags in which it differs from the best path:`,
    table([["probability", "changes"], ...ranked], [1]),
    ...(weighed.length > 0 ? [ofFeatures, table(weighed, [0, 1, 2])] : []),
  ];
}
