import { toDot, toMermaid, withBackend } from "@backtag/autograd";
import { InputError } from "@backtag/toolkit";
import { readProblem } from "../explain/problem.js";
import { describeReasons, findReasons } from "../explain/reasons.js";
import { solve } from "../explain/solution.js";
import { walkthrough } from "../explain/walkthrough.js";
import { checkColumns, loadModel } from "../io/models.js";
import { print, printJson } from "../io/output.js";

interface ExplainFlags {
  scores?: string;
  graph?: "dot" | "mermaid";
  json?: boolean;
}

/** `backtag explain [--scores FILE]` and `backtag explain MODEL SENTENCE` */
export async function run(model: string | undefined, sentence: string | undefined, flags: ExplainFlags): Promise<void> {
  if (model === undefined) return explainScores(flags);
  if (flags.scores !== undefined || flags.graph) throw new InputError("--scores and --graph do not go with a model");
  if (sentence === undefined) {
    throw new InputError(`give a model and a sentence in quotes, or a scores file as --scores ${model}`);
  }
  const { tagger } = await loadModel(model);
  checkColumns(tagger, 0, "a plain sentence has none");
  const reasons = findReasons(tagger, sentence);
  if (flags.json) printJson(reasons);
  else print(describeReasons(reasons).join("\n\n"));
}

async function explainScores(flags: ExplainFlags): Promise<void> {
  const problem = await readProblem(flags.scores);
  if (flags.graph) {
    // On the plain backend no op is fused, so the graph shows every step of the loop.
    const loss = withBackend("plain", () => problem.crf.loss(problem.emissions, [problem.gold]));
    print(flags.graph === "dot" ? toDot(loss) : toMermaid(loss));
  } else if (flags.json) printJson(solve(problem));
  else print(walkthrough(problem).join("\n\n"));
}
