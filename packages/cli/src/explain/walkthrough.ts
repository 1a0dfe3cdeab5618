// From scores to the loss and back to its gradients, in numbers and in words.
import { noGrad, slice, softmax, tensor } from "@backtag/autograd";
import { traceForward } from "@backtag/crf/internal";
import type { Problem } from "./problem.js";
import { type Solution, solve } from "./solution.js";
import { changes, grid, line, MOST_COLUMNS, show, table } from "./tables.js";

const MOST_PATHS = 32;
const BEST_PATHS = 8;
const MOST_STEPS = 4;

/** The whole explanation, a paragraph or a table at a time. */
export function walkthrough(problem: Problem): string[] {
  if (problem.gold.length === 0) return ["The sentence is empty. Its one path scores 0, so log Z and the loss are 0."];
  const solution = solve(problem);
  const sections = [scores, paths, forward, loss, backward, emissionGradients, transitionCounts, bestPath];
  return noGrad(() =>
    sections.flatMap((section, i) => {
      const [title, ...parts] = section(problem, solution);
      return [`${i + 1}. ${title}`, ...parts];
    }),
  );
}

function scores({ crf, emissions, gold, words }: Problem): string[] {
  const { tags } = crf;
  const { transitions, start, end } = crf.chain(emissions); // with the scheme's rules
  const edges = [start, end].map(({ data }) => Array.from(data));
  const forbidding = transitions.data.includes(-Infinity) ? " A score of -inf forbids that pair." : "";
  const edgeParts = [
    "Start and end scores say how well a tag begins or ends a sentence.",
    grid("tag", ["start", "end"], tags, edges),
  ];
  return [
    "The scores",
    "The task is to give each word one tag. The correct tags, which the model learns from, are called gold.",
    table(
      [
        ["sentence", line(words)],
        ["gold", line(gold.map((tag) => tags[tag]))],
      ],
      [0, 1],
    ),
    `An emission is a score for how well a tag fits a word. A score can be any number, and higher is better.
It is not a probability.`,
    grid("word \\ tag", words, tags, emissions.toArray<number[][][]>()[0]),
    `A transition is a score for how well one tag follows another.${forbidding}`,
    grid("from \\ to", tags, tags, transitions.toArray<number[][]>()),
    ...(edges.flat().some((score) => score !== 0) ? edgeParts : []),
  ];
}

function paths(
  { crf, emissions, gold, words }: Problem,
  { logZ, goldScore, goldProbability, best }: Solution,
): string[] {
  const { tags } = crf;
  const count = tags.length ** gold.length;
  const isFew = count <= MOST_PATHS;
  const listed = isFew ? crf.enumerate(emissions)[0].paths : crf.nBest(emissions, undefined, { n: BEST_PATHS })[0];
  const isGold = (path: number[]): boolean => path.every((tag, t) => tag === gold[t]);
  if (!listed.some(({ path }) => isGold(path)))
    listed.push({ path: gold, score: goldScore, probability: goldProbability });
  const isLong = gold.length > MOST_COLUMNS;
  const spell = (names: string[]): string => (isLong ? changes(names, best.path, words) : line(names));
  const rows = listed.map(({ path, score, probability }) => [
    spell(path.map((tag) => tags[tag])),
    score.toFixed(6),
    probability.toFixed(6),
    isGold(path) ? "gold" : "",
  ]);
  const size = `${tags.length}^${gold.length}${count < 1e15 ? ` = ${count.toLocaleString("en")}` : ""}`;
  return [
    "The paths",
    `A path picks one tag for each word, and its score is the sum of the scores that it uses.
There are ${size} paths. ${isFew ? "Here is every path that is allowed." : "Here are the best paths, and the gold path."}`,
    table([[isLong ? "changes to the best path" : "path", "score", "probability", ""], ...rows]),
    `To turn the scores into probabilities, exp makes each score positive, and dividing by the total makes
them add up to 1. That total is called Z, so a path's probability is exp(score) / Z. Here log Z = ${show(logZ)}.`,
  ];
}

function forward({ crf, emissions, words }: Problem, { forward: previous, logZ }: Solution): string[] {
  const { tags } = crf;
  const opening = slice(emissions, 1, 0, Math.min(words.length, MOST_STEPS + 1));
  const { scoreTables } = traceForward(crf.chain(opening));
  const [obs] = opening.toArray<number[][][]>();
  const origins = tags.slice(0, MOST_COLUMNS).map((from) => `scores from ${from}`);
  const steps = scoreTables.flatMap((scores, step) => [
    `From "${words[step]}" (previous) to "${words[step + 1]}" (obs and new previous):`,
    grid("to", ["previous", "obs", ...origins, "new previous"], tags, [
      previous[step],
      obs[step + 1],
      ...scores.toArray<number[][][]>()[0].slice(0, origins.length),
      previous[step + 1],
    ]),
  ]);
  const left = words.length - 1 - scoreTables.length;
  return [
    "The forward algorithm",
    `A long sentence has too many paths to list, so the forward algorithm finds log Z one word at a time.
It merges scores with logsumexp(a, b, ...) = log(exp(a) + exp(b) + ...), and it uses three names:`,
    `    previous  One number for each tag: the logsumexp of the scores of all the paths that end in that tag
              at the last word read so far. At "${words[0]}" it is the emissions plus any start scores.
    obs       The emissions of the next word, one for each tag. The name is short for "observation".
    scores    A table with a cell for each way to go on, from tag i at one word to tag j at the next.`,
    "Each step fills in scores, and then merges all the ways into each tag:",
    `    scores[i][j]    = previous[i] + obs[j] + transitions[i][j]
    new previous[j] = logsumexp of column j of scores`,
    ...steps,
    ...(left > 0 ? [`Steps not shown: ${left}.`] : []),
    "After the last word, add the end scores and merge the tags:",
    grid("tag", ["previous", "end"], tags, [previous[words.length - 1], Array.from(crf.chain(opening).end.data)]),
    `    log Z = logsumexp(previous + end) = ${show(logZ)}`,
  ];
}

function loss(_: Problem, { logZ, goldScore, loss: value, goldProbability }: Solution): string[] {
  return [
    "The loss",
    `The loss is -log of the gold path's probability. It is 0 when that probability is 1, and it grows as the
probability falls. Training lowers the loss.`,
    `    loss    = log Z - gold score = ${show(logZ)} - ${show(goldScore).replace(/^-.*/, "($&)")} = ${show(value)}
    P(gold) = exp(-loss) = ${Number(goldProbability.toPrecision(6))}`,
  ];
}

function backward({ crf, emissions, words }: Problem, { forward: previous, backward: arrived }: Solution): string[] {
  const { tags } = crf;
  const last = words.length - 1;
  // The last steps of the loop, begun again from the `previous` that it had there.
  const first = Math.max(0, last - MOST_STEPS);
  const { transitions, end } = crf.chain(emissions);
  const rows = [previous[first], ...emissions.toArray<number[][][]>()[0].slice(first + 1)];
  const { scoreTables } = traceForward({ emissions: tensor([rows], { dtype: "float64" }), transitions });
  const shown = tags.slice(0, MOST_COLUMNS);
  const steps = scoreTables.map((scores, step) => {
    const t = first + step;
    const [shares] = softmax(scores, 1).toArray<number[][][]>(); // [from][to]
    const flows = shares.map((row) => row.map((share, to) => share * arrived[t + 1][to]));
    const names = [
      "gradient here",
      ...shown.map((from) => `share from ${from}`),
      ...shown.map((from) => `sent back to ${from}`),
    ];
    const table = [arrived[t + 1], ...shares.slice(0, shown.length), ...flows.slice(0, shown.length)];
    return [
      `Back from "${words[t + 1]}" to "${words[t]}":`,
      grid("to", names, tags, table, names.length),
      `Each tag of "${words[t]}" collects the sum of the row that was sent back to it:`,
      grid("tag", ["gradient at previous"], tags, [arrived[t]]),
    ];
  });
  return [
    "The backward sweep",
    `The gradient of log Z at a number says how fast log Z rises when that number rises. Autograd finds every
gradient by going back through the forward algorithm, with three rules:`,
    `    An add copies its gradient to each of its terms.
    A logsumexp splits its gradient among its inputs. The share of an input x is exp(x) divided by the
      sum of exp over all the inputs. The list of these shares is called the softmax.
    A number that was used more than once collects the sum of the gradients that come back to it.`,
    "The last thing computed was log Z = logsumexp(previous + end). That logsumexp splits a gradient of 1:",
    grid("tag", ["previous + end", "gradient at previous"], tags, [
      previous[last].map((score, tag) => score + end.data[tag]),
      arrived[last],
    ]),
    ...(last > 0
      ? [
          `Then go back one word at a time. "gradient here" is the gradient at the later word's previous:`,
          `    share[i][j]              = softmax of column j of scores
    sent[i][j]               = share[i][j] * gradient here[j]
    gradient at previous[i]  = sum of row i of sent`,
        ]
      : []),
    ...steps.reverse().flat(),
    ...(first > 0 ? [`Steps not shown: ${first}.`] : []),
    `Each cell of scores was an add, so it copies sent[i][j] to its other two terms as well. obs[j] collects
column j of sent, which adds up to "gradient here". transitions[i][j] collects sent[i][j] from every step.`,
  ];
}

function emissionGradients({ crf: { tags }, words, gold }: Problem, { marginals, gradients }: Solution): string[] {
  const withGold = words.map((word, t) => `${word} (gold ${tags[gold[t]]})`);
  return [
    "The gradient of the emissions",
    `The gradient of log Z at an emission is the probability that this word has this tag: the sum of the
probabilities of all the paths that give it that tag. It is called a marginal.`,
    grid("marginal", words, tags, marginals),
    `The loss also subtracts the gold path's score. So the gradient of the loss is the marginal minus 1 for a
word's gold tag, and the marginal itself for its other tags.
A training step raises the scores whose gradient is negative, and lowers the others.`,
    grid("gradient", withGold, tags, gradients.emissions),
  ];
}

function transitionCounts({ crf: { tags }, gold }: Problem, { gradients }: Solution): string[] {
  const counts = tags.map(() => tags.map(() => 0));
  for (let t = 1; t < gold.length; t++) counts[gold[t - 1]][gold[t]]++;
  const moves = gradients.transitions.flatMap((row, from) =>
    row.map((gradient, to) => ({ name: `${tags[from]} -> ${tags[to]}`, gradient, count: counts[from][to] })),
  );
  // With many tags the table is cut, so the largest gradients come first.
  if (tags.length > 3) moves.sort((a, b) => Math.abs(b.gradient) - Math.abs(a.gradient));
  const rows = moves.map(({ gradient, count }) => [gradient + count, count, gradient]);
  return [
    "The gradient of the transitions",
    `A transition's gradient is the number of times that the model expects to use it, minus the number of times
that the gold path uses it. The start and end scores have the same gradients as the emissions of the
first and the last word.`,
    grid(
      "transition",
      moves.map(({ name }) => name),
      ["expected", "in gold", "gradient"],
      rows,
    ),
  ];
}

function bestPath({ crf: { tags }, gold }: Problem, { best, logZ }: Solution): string[] {
  const wrong = best.path.filter((tag, t) => tag !== tags[gold[t]]).length;
  return [
    "The best path",
    `To tag the sentence, the model chooses the path with the highest score. The Viterbi algorithm finds that
path: it is the forward algorithm with max in place of logsumexp.`,
    `    ${line(best.path)}    score ${show(best.score)}, probability ${show(Math.exp(best.score - logZ))}`,
    wrong === 0
      ? "The best path is the gold path."
      : `The best path is not yet the gold path: they differ at ${wrong} of the ${gold.length} words.`,
  ];
}
