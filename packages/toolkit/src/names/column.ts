// Turns the matches of a model's list of names into one more input column, which any encoder can use.
import type { Tokens } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { findNames, prefixAt } from "./match.js";

/**
 * Puts the column of matches after the user's columns, in the place of any that is there. It holds tags such as
 * `B-LOC`, or `S-LOC|PER` for a name of two types, or `S-PER lower` for "hope" when the list has only "Hope".
 */
export function withMatches<Some extends Tokens>(
  { vocabularies: { nameList }, splitting, columns }: Description,
  sentence: Some,
  keepsMatch: () => boolean = () => true,
): Some {
  if (!nameList) return sentence;
  const { tokens } = sentence;
  // Each fact is a type, after "+" if the name has capitals and "-" if it has none.
  const matches = findNames(nameList, tokens, splitting.unit, (facts, spelling) => {
    const fitting = spelling === spelling.toLowerCase() ? facts.filter((fact) => fact[0] === "-") : facts;
    const types = new Set((fitting.length > 0 ? fitting : facts).map((fact) => fact.slice(1)));
    return keepsMatch() && [...types].sort().join("|") + (fitting.length > 0 ? "" : " lower");
  });
  const column = tokens.map(() => "O");
  for (const match of matches) {
    for (let t = match.start; t < match.end; t++) column[t] = `${prefixAt(match, t)}-${match.meaning}`;
  }
  const given = Array.from({ length: columns }, (_, c) => sentence.columns?.[c] ?? tokens.map(() => ""));
  return { ...sentence, columns: [...given, column] };
}
