// Names slips of JavaScript, which any step can have: a list in place of a number, an index out of range, and so on.
// JavaScript lets most of them pass and fails later, so a failing case is run again with traps that note their line.
import { readFileSync } from "node:fs";
import { GIVEN_OBJECT, isValue, Misuse, NO_RETURN, show } from "./measure.js";

const BY_ENTRY = "To combine lists entry by entry, map over the index: a.map((_, k) => add(a[k], b[k])).";
const NOT_A_NUMBER = "A Value is used as a plain number. Use your ops on it, or read its .data.";
const NOT_A_VALUE = "A plain number is used where a Value is needed. Wrap it, as new Value(x), or leave out the .data.";
const NOT_A_LIST =
  "One Value is used where a list is needed. Check the order of the arguments, and put a list in brackets: " +
  "logsumexp([a, b]), not logsumexp(a, b).";
const FOR_IN = "Text is used where a Value or a list is needed. for…in gives a list's indices as text: use for…of.";
const WIPED =
  "This line sets a grad back to 0 before anything has used it, so that gradient is lost. " +
  "A new Value's grad is already 0. If you zero gradients, do it before the backward pass begins.";
export const WHY_NAN = "NaN comes from arithmetic on undefined, from Infinity − Infinity, or from 0 / 0.";

const isIndex = (key) => typeof key === "string" && /^-?\d/.test(key);
const isOfLists = (key) => key in [] || isIndex(key);
const isOfValues = (key) => ["data", "grad", "inputs", "derivatives"].includes(key);

// Each of these four says what it means to read a `key` that is not there.
function missingFromList(key, list) {
  if (isOfValues(key)) {
    return `A list is used where one Value is needed. To sum a list, spread it: add(...list). ${BY_ENTRY}`;
  }
  if (key === "-1") {
    return "This line reads index -1, where there is nothing. The first entry has no entry before it, and the last is list.at(-1).";
  }
  if (isIndex(key) && list.length === 0) {
    return `This line reads index ${key} of an empty list. Make each entry or row before you use it, and check where the loop stops.`;
  }
  if (isIndex(key)) {
    return `This line reads index ${key} of a list of length ${list.length}, whose last index is ${list.length - 1}. Does a loop run too far, or is a word's index used for a tag's?`;
  }
  if (key === "undefined") return "An index on this line is undefined.";
  if (key === "[object Object]") return "A Value is used as an index. An index is a plain number.";
  return `This is a list, which has no "${String(key)}". Its size is list.length, and its last entry is list.at(-1).`;
}

function missingFromValue(key) {
  if (isOfLists(key)) return NOT_A_LIST;
  return `A Value has no "${key}". It has data, grad, inputs and derivatives, and ops are functions: add(a, b).`;
}

function missingFromNumber(key) {
  if (isOfValues(key)) return NOT_A_VALUE;
  return "One number is used where a list is needed. Is there an index too many, or are a list's brackets left out?";
}

function missingFromObject(key, object) {
  const fields = Object.keys(object).join(", ");
  if (isOfLists(key)) return `This is an object, not a list. Its fields are ${fields}.`;
  return `This object has no "${key}". Its fields are ${fields}.`;
}

/** Why `x` cannot be this field of a Value, if it cannot. */
function misfit(field, x) {
  if (field === "inputs" || field === "derivatives") {
    if (!Array.isArray(x)) return `A Value's ${field} must be a list, even of one entry: new Value(y, [x], [slope]).`;
    if (x.some(Array.isArray)) return `A Value's ${field} must be a flat list. Is there a pair of brackets too many?`;
    if (field === "inputs" && x.some((input) => typeof input === "number")) {
      return "A Value's inputs must be Values, and here one is a plain number. The order is new Value(data, inputs, derivatives).";
    }
    if (field === "derivatives" && x.some(isValue))
      return "A slope must be a plain number, not a Value. Read its .data.";
  } else if (isValue(x))
    return `A Value's ${field} must be a plain number, and here it is a Value. Read its .data, and start any reduce from 0.`;
  else if (Array.isArray(x)) return `A Value's ${field} must be one number, not a list. Make a Value for each entry.`;
}

/** The text of the innermost line of the reader's code in a stack trace. */
function readersLine(stack, folder) {
  const [, file, line] = /^([^\s:]+):(\d+)/.exec(stack.split(folder)[1] ?? "") ?? [];
  return file && readFileSync(new URL(file, folder), "utf8").split("\n")[line - 1];
}

/**
 * Calls `run` with the traps set, and returns up to three findings, each an error with the reader's line in its stack:
 *   slip      something that is always wrong
 *   suspect   the last read of something that is not there. Right code may do that too, if it never uses the result.
 *   firstNaN  where NaN was first stored in a Value or given to Math
 */
export function findSlips({ Value }, folder, run) {
  const found = {};
  let isWatching = true;
  function note(kind, hint) {
    if (!isWatching || !hint) return;
    isWatching = false; // the lines below must not spring a trap
    const error = new Misuse(hint);
    const line = readersLine(error.stack, folder);
    if (line && !line.includes("console.")) found[kind] = error;
    isWatching = !found.slip && !found.firstNaN;
  }

  function watchReads(prototype, explain) {
    function get(target, key, receiver) {
      const isMissing = !(key in target) && (typeof key === "string" || key === Symbol.iterator);
      // An undefined index usually comes from the read before it, which is the one to blame.
      const isConsequence = key === "undefined" && found.suspect;
      if (isWatching && isMissing && !isConsequence) note("suspect", explain(key, receiver));
      return Reflect.get(target, key, receiver);
    }
    Object.setPrototypeOf(prototype, new Proxy({}, { get }));
  }

  function watchArithmetic(prototype, hint) {
    if (Object.hasOwn(prototype, "valueOf")) return;
    function value() {
      note("slip", hint);
      return this;
    }
    Object.defineProperty(prototype, "valueOf", { value });
  }

  function watchMath(name) {
    const original = Math[name];
    Math[name] = (...all) => {
      const isOfMany = name === "max" || name === "min";
      const given = isOfMany ? all : all.slice(0, 1);
      const way = isOfMany
        ? `Spread the list: Math.${name}(...list).`
        : `Call it on each entry: list.map(Math.${name}).`;
      if (given.some(Array.isArray)) note("slip", `Math.${name} is given a list, which it cannot read. ${way}`);
      if (given.some(Number.isNaN)) note("firstNaN", `Math.${name} is given NaN here. ${WHY_NAN}`);
      return original(...all);
    };
  }

  function watchField(field) {
    const stored = new WeakMap();
    const unused = new WeakSet();
    function get() {
      unused.delete(this);
      return stored.get(this);
    }
    function set(x) {
      // A function that has looped over one Value as over a list was called wrongly, so its caller is to blame.
      const wasReadAsList = isValue(x) && found.suspect?.message === NOT_A_LIST;
      note("slip", wasReadAsList ? NOT_A_LIST : misfit(field, x));
      if (field === "grad" && x === 0 && stored.get(this) && unused.has(this)) note("slip", WIPED);
      if (Number.isNaN(x)) note("firstNaN", `This is where a Value's ${field} first becomes NaN. ${WHY_NAN}`);
      stored.set(this, x);
      unused.add(this);
    }
    Object.defineProperty(Value.prototype, field, { get, set });
  }

  watchReads(Array.prototype, missingFromList);
  watchReads(Value.prototype, missingFromValue);
  watchReads(Number.prototype, missingFromNumber);
  watchReads(String.prototype, (key) => isOfValues(key) && FOR_IN);
  watchReads(GIVEN_OBJECT, missingFromObject);
  watchReads(Function.prototype, (key) => isOfValues(key) && "A function is used as a Value. Call it: f(…), not f.");
  watchArithmetic(Array.prototype, `JavaScript's +, −, * and / do not work on lists. ${BY_ENTRY}`);
  watchArithmetic(Value.prototype, NOT_A_NUMBER);
  for (const name of ["max", "min", "exp", "log", "abs", "tanh"]) watchMath(name);
  for (const field of ["data", "grad", "inputs", "derivatives"]) watchField(field);
  run();
  isWatching = false;
  return found;
}

const MISWRITTEN = [
  [/[\w\])]\[-1\]/, "list[-1] is undefined in JavaScript. The last entry is list.at(-1)."],
  [/[\w)] ?\^ ?[-\w(]/, "^ is not a power in JavaScript. Write x ** 2, and 1e-6 for a millionth."],
  [
    /[\w\]](?<!const|let|return)\[[^[\](),]+,[^[\](),]+\]/,
    "JavaScript reads table[i, j] as table[j]. Write table[i][j].",
  ],
];

/** The first line of a file that has another language's notation, which JavaScript accepts with a different meaning. */
export function findMiswritten(url) {
  const withoutProse = readFileSync(new URL(url), "utf8").replace(
    /\/\*[\s\S]*?\*\/|\/\/.*|".*?"|'.*?'|`.*?`/g,
    (prose) => prose.replace(/./g, ""),
  );
  for (const [at, line] of withoutProse.split("\n").entries()) {
    const [, message] = MISWRITTEN.find(([pattern]) => pattern.test(line)) ?? [];
    if (message) return { stack: `${url}:${at + 1}`, message };
  }
}

const ERRORS = [
  [
    /read only|not extensible|Cannot delete/,
    "Leave the lists and objects that you are given unchanged: build new ones.",
  ],
  [/without 'new'/, "A Value is made with `new`: new Value(x)."],
  [/constant variable/, "A variable that changes must be declared with let, not const."],
  [/Reduce of empty array/, "reduce is given an empty list. Give it a starting value as its second argument."],
  [/Maximum call stack/, "A function calls itself without end. Each call must go on to something smaller."],
  [/^(exp|log|max|abs) is not defined/, "JavaScript keeps that function in Math: Math.$1."],
  [/^(Value|add|mul|sub) is not defined/, 'Import it at the top of the file: import { $1 } from "./01-values.js";'],
  [
    /^(\S+) is not defined/,
    "Nothing here is named $1. Check the spelling, and declare it, import it or take it from its object.",
  ],
  [
    /Cannot set properties of undefined/,
    "A row must exist before you write into it. Make the row first: table[i] = [].",
  ],
  [/undefined/, `Something that this line uses is undefined. Is an argument left out? ${NO_RETURN}`],
  [
    /not a function|iterable/,
    "Something on this line is not the list or function that it is used as. Print it with console.log.",
  ],
];

/** What one of JavaScript's own errors means, if it is a usual one. */
export function explainError({ message }) {
  const [pattern, hint] = ERRORS.find(([pattern]) => pattern.test(message)) ?? [];
  return pattern?.exec(message)[0].replace(pattern, hint);
}

/** How the answer differs from the expected one in its form, and not only in its numbers, if it does. */
export function explainForm(expected, given) {
  if (given === undefined) return `Yours has undefined in place of ${show(expected)}. ${NO_RETURN}`;
  if (isValue(given)) return "Yours has a Value where a plain number is needed. Read its .data, or its .grad.";
  if (!Array.isArray(expected))
    return Array.isArray(given) ? "Yours has a list where one number is needed." : undefined;
  if (!Array.isArray(given)) return `Yours has ${show(given)} where a list is needed.`;
  if (given.length !== expected.length) {
    return `Yours has a list of length ${given.length} where the length must be ${expected.length}. Check what each loop runs over, and where it begins and ends.`;
  }
  return expected.map((entry, i) => explainForm(entry, given[i])).find(Boolean);
}
