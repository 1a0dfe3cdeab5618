// Works out the arithmetic that a page writes by hand, such as `log(527.3) − 5 = 6.268 − 5 = 1.268`.
import { fencedBlocks } from "./page.js";

const logsumexp = (...scores: number[]): number => Math.log(scores.reduce((sum, score) => sum + Math.exp(score), 0));
const softmax = (...scores: number[]): number[] => scores.map((score) => Math.exp(score - logsumexp(...scores)));
const FUNCTIONS = { exp: Math.exp, log: Math.log, tanh: Math.tanh, max: Math.max, logsumexp, softmax };

/** The numbers that one side of an equation comes to, or undefined if it has anything but arithmetic in it. */
function evaluate(side: string): number[] | undefined {
  const code = side
    .replace(/^.*:|(?<=[\d)]) {2,}[a-z]+ [a-z].*/g, "") // a label before the arithmetic, or a remark after it
    .replaceAll("−", "-")
    .replaceAll("×", "*")
    .replace(/(exp|log) ([\d.]+)/g, "$1($2)");
  if (!/^(exp|log|sum|tanh|soft|max|[\d\s.,()*/+-])+$/.test(code) || !/\d/.test(code)) return undefined;
  try {
    const numbers = new Function(...Object.keys(FUNCTIONS), `return [${code}].flat()`)(...Object.values(FUNCTIONS));
    return numbers.every(Number.isFinite) ? numbers : undefined; // the guide shows exp(1000), which overflows
  } catch {
    return undefined;
  }
}

/** A page rounds each step to three decimals or four digits, so two sides may differ by about that much. */
function agree(left: number[], right: number[]): boolean {
  const isClose = (x: number, i: number) => Math.abs(x - right[i]) <= Math.max(0.0015, 0.0004 * Math.abs(x));
  return left.length === right.length && left.every(isClose);
}

/** Each equation in a page's `text` blocks and inline code that has two or more sides of plain arithmetic. */
export function equationsIn(markdown: string): { equation: string; holds: boolean }[] {
  const blocks = fencedBlocks(markdown).filter(({ language }) => language === "text");
  const lines = blocks.flatMap(({ code }) => code.replace(/\n *=/g, " =").split("\n"));
  const inline = markdown.replace(/^```[\s\S]*?^```/gm, "").match(/(?<=`)[^`\n]+(?=`)/g) ?? [];
  return [...lines, ...inline]
    .flatMap((line) => line.split(/(?<== [\d.]+) {3,}(?=\d|exp)/)) // equations side by side
    .flatMap((equation) => {
      const [first, ...others] = equation.split("=").flatMap((side) => [evaluate(side)].filter((x) => x !== undefined));
      return others.length > 0 ? [{ equation, holds: others.every((side) => agree(first, side)) }] : [];
    });
}
