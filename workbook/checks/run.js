// Checks one step, in a process that `backtag learn` starts and can stop:  run.js FOLDER-URL FILE SEED
//
// Each line written to descriptor 3 is the verdict as it stands, were the process to hang or die just then.
// A step's file in steps/ exports its usual `mistakes`, and its `parts`, each of which has:
//   title, hint       what is checked, and what to say if no mistake is recognised
//   isOptional        true if the part is skipped for a file that lacks the function in its title
//   shapes, make      its cases (see cases.js); `isLarge` if there are to be few, and not shrunk
//   expected(input)   the right answer, as { label: numbers }. A `note` is shown but not compared.
//   given(code, input)   the same, from the reader's code
import { writeSync } from "node:fs";
import { format } from "node:util";
import { casesOf, seeded, shrink } from "./cases.js";
import { Misuse, show } from "./measure.js";
import { recognise } from "./mistakes.js";
import { explainError, explainForm, findMiswritten, findSlips, WHY_NAN } from "./slips.js";

const [folder, file, seed] = process.argv.slice(2);
const report = (verdict) => writeSync(3, `${JSON.stringify(verdict)}\n`);

// Hundreds of cases are run, so only what was printed on the failing one is shown.
let printed = [];
console.log = (...things) => printed.length < 20 && printed.push(format(...things));
console.error = console.log;

function isSame(a, b) {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && [...a].every((x, i) => isSame(x, b[i]));
  if (!Number.isFinite(a) || !Number.isFinite(b)) return Object.is(a, b);
  return Math.abs(a - b) <= 1e-5 + 1e-9 * Math.abs(a);
}

function describeCase(part, { input }) {
  const lines = (tree, prefix) =>
    Object.entries(tree).flatMap(([name, branch]) => {
      if (branch.constructor === Object) return lines(branch, `${prefix}${name}.`);
      return `${prefix}${name} = ${typeof branch === "string" ? branch : show(branch)}`;
    });
  return { part: part.title, input: part.isLarge ? [] : lines(input, "") };
}

function answerOf(part, code, { input }) {
  printed = [];
  try {
    return part.given(code, structuredClone(input));
  } catch (error) {
    return { error: error instanceof Error ? error : new Error(show(error)) };
  }
}

/** Runs the reader's code on a case. `label` is where it first goes wrong, if it does. */
function attempt(part, code, tried) {
  const expected = part.expected(tried.input);
  report({ ...describeCase(part, tried), hints: [part.hint], isRunning: true });
  const given = answerOf(part, code, tried);
  const isWrong = (label) => label !== "note" && !isSame(expected[label], given[label]);
  return { part, tried, expected, given, printed, label: given.error ? "error" : Object.keys(expected).find(isWrong) };
}

function describeFailure({ expected, given, label }) {
  const { error } = given;
  if (error instanceof Misuse) return { stack: error.stack, hints: [error.message] };
  if (error?.message === "not written yet") return { stack: error.stack, isUnwritten: true, input: [] };
  if (error) {
    const hint = explainError(error);
    return { stack: error.stack, error: `JavaScript stopped here: ${error.message}`, ...(hint && { hints: [hint] }) };
  }
  const shown = (answer) => [show(answer[label]), answer.note].filter(Boolean).join(" ");
  return { label, expected: shown(expected), given: shown(given) };
}

/** The hints of the usual mistakes that give these attempts' answers: in full, or else in what is first wrong. */
async function nameMistakes(mistakes, attempts) {
  const whole = ({ expected }) => Object.keys(expected).filter((label) => label !== "note");
  const firstWrong = (each) => (each.label === undefined ? whole(each) : [each.label]);
  for (const labelsOf of [whole, firstWrong]) {
    const agrees = (variant, each) => {
      const answer = answerOf(each.part, variant, each.tried);
      return labelsOf(each).every((label) => isSame(each.given[label], answer[label]));
    };
    const hints = await recognise(file, mistakes, (variant) => attempts.every((each) => agrees(variant, each)));
    if (hints.length > 0) return hints;
  }
  return [];
}

/** What can be said of a failure beyond its part's own hint. `passed` holds attempts at the parts before it. */
async function diagnose(code, mistakes, failure, cases, passed) {
  const { part, label, tried, given } = failure;
  let sample = cases.filter(({ isRough }) => isRough).map((each) => attempt(part, code, each));
  if (sample.every((each) => each.label === undefined)) sample = [failure];

  const blame = ({ stack, message }) => ({ stack, hints: [message], error: undefined });
  const miswritten = findMiswritten(folder + file);
  if (miswritten) return blame(miswritten);
  // The traps are too slow for a large case, and the small cases before it have passed.
  const { slip, suspect, firstNaN } = part.isLarge ? {} : findSlips(code, folder, () => answerOf(part, code, tried));
  if (slip) return blame(slip);
  if (sample.every((each) => each.label !== "error")) {
    const hints = await nameMistakes(mistakes, [...passed, ...sample]);
    if (hints.length > 0) return { hints };
  }

  const isBroken =
    label === "error"
      ? given.error instanceof Misuse || /undefined|not a function|iterable/.test(given.error.message)
      : /NaN|undefined/.test(show(given[label]));
  if (suspect && (isBroken || firstNaN)) return blame(suspect);
  if (firstNaN) return blame(firstNaN);
  return label === "error" ? {} : { hints: [describeAnswers(failure, sample, isBroken), part.hint].filter(Boolean) };
}

/** What stands out in wrong answers whose cause is not known, if anything does. */
function describeAnswers({ label, expected, given }, sample, isBroken) {
  const isFixed = (side) => sample.every((each) => isSame(sample[0][side][label], each[side][label]));
  const isZero = (side, name) => sample.every((each) => [each[side][name]].flat(2).every((x) => x === 0));
  if (!isBroken && !isZero("given", label) && isFixed("given") && !isFixed("expected")) {
    return "Yours is the same whatever the input. The cases are random, so work it out.";
  }
  const form = explainForm(expected[label], given[label]);
  if (form) return form;
  if (isBroken) return WHY_NAN;
  const unused = Object.keys(expected).find(
    (name) => /^gradient .*at/.test(name) && isZero("given", name) && !isZero("expected", name),
  );
  if (unused) {
    return `Your ${unused} is always 0. Either that input is never used, or no gradient is sent back to it.`;
  }
}

async function check() {
  const { parts, mistakes } = await import(`./steps/${file}`);
  report({ isRunning: true });
  // Not caught, because only the report that Node prints has the line of a syntax error.
  const code = { ...(await import(`${folder}01-values.js`)), ...(await import(`${folder}${file}`)) };
  const random = seeded(Number(seed));
  const passed = [];
  for (const part of parts) {
    const name = /^\w+(?=\()/.exec(part.title)?.[0];
    if (name && typeof code[name] !== "function") {
      if (part.isOptional) continue;
      return { error: `The file does not export ${name}. Define it as: export function ${name}(…) { … }` };
    }
    const cases = casesOf(part, random);
    for (const tried of cases) {
      const first = attempt(part, code, tried);
      if (first.label === undefined) continue;
      const stillFails = (simpler) => attempt(part, code, simpler).label === first.label;
      const failure = part.isLarge ? first : attempt(part, code, shrink(part, tried, stillFails));
      // Code that keeps something between calls may not fail in the same way twice.
      const shown = failure.label === undefined ? first : failure;
      const verdict = { ...describeCase(part, shown.tried), hints: [part.hint], ...describeFailure(shown) };
      const more = verdict.isUnwritten ? {} : await diagnose(code, mistakes, shown, cases, passed);
      return { ...verdict, printed: shown.printed, ...more };
    }
    passed.push(...cases.slice(-2).map((tried) => attempt(part, code, tried)));
  }
  return { isPassed: true };
}

report(await check());
process.exit(0); // even if the reader's code has left a timer running
