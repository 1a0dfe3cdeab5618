// Hands inputs to the reader's code, and turns what comes back into plain numbers.
import { inspect } from "node:util";
import { labelled, mapNumbers, scoreOf } from "./reference.js";

/** A fault that the check can put in words. Its message is the hint. */
export class Misuse extends Error {}

export const NO_RETURN = "Is a `return` missing? An arrow function with { braces } needs one too.";

/** The prototype of the objects that the reader's code is given, so that slips.js can notice a misspelt field. */
export const GIVEN_OBJECT = {};

/** A number to six decimals, or any other thing on one line. */
export function show(thing) {
  if (typeof thing === "number") return String(Number(thing.toFixed(6)));
  if (Array.isArray(thing)) return `[${Array.from(thing, show).join(", ")}]`;
  return isValue(thing) ? `Value(${show(thing.data)})` : inspect(thing, { breakLength: Infinity, depth: 2 });
}

export const isValue = (thing) =>
  "inputs" in Object(thing) && Array.isArray(thing.inputs) && Array.isArray(thing.derivatives);

/** A later step uses the same tables again, so code that changes them must fail now, at the line that does it. */
export function frozen(tree) {
  if (typeof tree !== "object" || isValue(tree)) return tree;
  for (const branch of Object.values(tree)) frozen(branch);
  if (!Array.isArray(tree)) Object.setPrototypeOf(tree, GIVEN_OBJECT);
  return Object.freeze(tree);
}

export const valuesOf = ({ Value }, tree) => frozen(mapNumbers(tree, (x) => new Value(x)));

/** Reads `data` or `grad` from each Value in nested lists and objects that `valuesOf` made. */
export function read(tree, field) {
  if (isValue(tree)) return tree[field];
  if (Array.isArray(tree)) return tree.map((branch) => read(branch, field));
  return Object.fromEntries(Object.entries(tree).map(([name, branch]) => [name, read(branch, field)]));
}

/** The check's own backward pass, which also sees to it that the graph is well made. */
function sendBack(outputs) {
  const order = new Set();
  function visit(node) {
    if (order.has(node)) return;
    if (node === undefined) throw new Misuse(`A Value is needed, but there is undefined. ${NO_RETURN}`);
    if (!isValue(node)) {
      const kind = typeof node === "number" ? "the plain number " : "";
      throw new Misuse(
        `A Value is needed, as the result and as each of its inputs, but there is ${kind}${show(node)}.`,
      );
    }
    if (node.derivatives.length !== node.inputs.length || node.derivatives.some((x) => typeof x !== "number")) {
      const [inputs, derivatives] = [node.inputs, node.derivatives].map(show);
      throw new Misuse(
        `A Value needs one plain number for each of its inputs ${inputs}, but its derivatives are ${derivatives}.`,
      );
    }
    node.inputs.forEach(visit);
    order.add(node);
    node.grad = 0;
  }
  outputs.forEach(visit);
  for (const output of outputs) output.grad += 1;
  for (const { inputs, derivatives, grad } of [...order].reverse()) {
    for (const [i, input] of inputs.entries()) input.grad += grad * derivatives[i];
  }
}

/** Calls f on the inputs as Values. Returns its result, and the gradients that its graph gives. */
export function measure(code, f, inputs) {
  const leaves = valuesOf(code, inputs);
  const result = f(leaves);
  sendBack([result].flat(2));
  const prefix = Array.isArray(result) ? "gradient of the result's sum at" : undefined;
  return { result: read(result, "data"), ...labelled(read(leaves, "grad"), prefix) };
}

/** A path is judged by its score, so that either side of a tie is right. */
export function judgePath(crf, path) {
  if (path === undefined) throw new Misuse(`A path is needed, but yours is undefined. ${NO_RETURN}`);
  const isTag = (tag) => Number.isInteger(tag) && tag >= 0 && tag < crf.start.length;
  if (!Array.isArray(path) || path.length !== crf.emissions.length || !Array.from(path).every(isTag)) {
    throw new Misuse(
      `A path has one tag for each word, so its length here is ${crf.emissions.length}. A tag is an index from 0 to ${crf.start.length - 1}, not a score. Yours is ${show(path)}.`,
    );
  }
  return { "score of the path": scoreOf(crf, path), note: `for ${show(path)}` };
}
