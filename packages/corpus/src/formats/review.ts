// Looks in a corpus for what ruins small projects.

import { countTypes, type Sentence } from "../sentence.js";

const FEW_EXAMPLES = 10;

/** Warnings about a training set, and about how a dev set relates to it. A model to go on from has `knownTypes`. */
export function reviewCorpus(
  train: readonly Sentence[],
  dev: readonly Sentence[] = [],
  knownTypes: string[] = [],
): string[] {
  const warnings: string[] = [];
  const counts = countTypes(train);
  const list = (types: [string, number][]): string => types.map(([type, count]) => `${type} (${count})`).join(", ");
  if (counts.size === 0) warnings.push("there are no entities to learn from");

  if (train.length === 1 && train[0].tokens.length > 200) {
    warnings.push("it is all one sentence; divide it by blank lines, or by a column of sentence ids");
  }

  const rare = [...counts].filter(([, count]) => count < FEW_EXAMPLES);
  if (rare.length > 0) warnings.push(`types with fewer than ${FEW_EXAMPLES} examples are hard to learn: ${list(rare)}`);

  const missing = [...countTypes(dev)].filter(([type]) => !counts.has(type) && !knownTypes.includes(type));
  if (missing.length > 0) warnings.push(`types in dev are missing from train, and count as missed: ${list(missing)}`);

  const seen = new Set(dev.length > 0 ? train.map(({ tokens }) => tokens.join(" ")) : []);
  const leaked = dev.filter(({ tokens }) => seen.has(tokens.join(" ")));
  if (leaked.length > 0) {
    const first = leaked[0].line === undefined ? "" : `, first at line ${leaked[0].line} of dev`;
    warnings.push(`dev sentences that are also in train flatter the score: ${leaked.length} of ${dev.length}${first}`);
  }
  return warnings;
}
