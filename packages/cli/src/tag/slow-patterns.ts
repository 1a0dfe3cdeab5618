// A regular expression can backtrack for years. Node can stop a script, so each is tried under a time limit first.
import vm from "node:vm";
import { InputError, type Splitting, sentenceOf, type TagInput } from "@backtag/corpus";
import type { Pins } from "../io/names.js";

const SECONDS = 3;
const CHARACTERS_FOR_ANOTHER_SECOND = 1e6;

/** The first input on which a pattern passes the limit, with the error that names the pattern. */
export function findSlowPattern(
  { ruleTable }: Pins,
  inputs: readonly TagInput[],
  splitting: Splitting,
): { index: number; error: InputError } | undefined {
  if (!ruleTable?.patterns.length) return undefined;
  const texts = inputs.map((input) => (typeof input === "string" ? input : sentenceOf(input, splitting).text));
  const characters = texts.reduce((total, text) => total + text.length, 0);
  const seconds = SECONDS + Math.floor(characters / CHARACTERS_FOR_ANOTHER_SECOND);
  const context = vm.createContext();
  for (const rule of ruleTable.patterns) {
    let index = 0;
    context.search = (): void => {
      for (; index < texts.length; index++) texts[index].match(rule.pattern);
    };
    try {
      vm.runInContext("search()", context, { timeout: 1000 * seconds });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const cause = `the pattern ${rule.text} passes the limit of ${seconds} seconds`;
      const advice = "bound its repeats, as in {1,64} for +, and put no repeat inside another";
      return { index: Math.min(index, texts.length - 1), error: new InputError(`${cause}; ${advice}`, rule) };
    }
  }
  return undefined;
}
