// What figure 5 asks about a gradient before it shows it. The sentences are in page.html.
import type { Stop, Trace } from "./trace.js";

/** A question about one entry of a node's gradient. */
export interface Question {
  /** The sentences "ask key" and "why key". */
  key: string;
  wants: "number" | "sign";
  answer: number;
  /** The numbers that those sentences name. */
  values: Record<string, number>;
}

/** The question about a node's gradient, if it has one. Each of the three rules gets its turn. */
export function questionAbout({ example: { gold, tags }, find }: Trace, stop: Stop): Question | undefined {
  const last = gold.length - 1;
  // The gold path's last move, from Person to Other. A link cannot change it, so the sentences name these tags.
  const [from, to] = gold.slice(-2);
  const move = (i: number, j: number): number => i * tags.length + j;
  const [value, gradient] = [stop.value.data, stop.gradient.data];
  const sentTo = (label: Stop["label"], t: number, entry: number): number => find(label, t).gradient.data[entry];

  switch (stop) {
    case find("previous", last): {
      const values = { mine: value[to], other: value[1 - to] };
      return { key: "softmax", wants: "number", answer: gradient[to], values };
    }
    case find("scores", last): {
      const received = sentTo("previous", last, to);
      const values = { received, mine: value[move(from, to)], other: value[move(1 - from, to)] };
      return { key: "split", wants: "number", answer: gradient[move(from, to)], values };
    }
    case find("previous", last - 1): {
      const [first, second] = tags.map((_, next) => sentTo("scores", last, move(from, next)));
      return { key: "collect", wants: "number", answer: gradient[from], values: { first, second } };
    }
    case find("transitions"): {
      // Only a move from a tag to itself can be made twice, so only its gradient can have either sign.
      const stay = move(from, from);
      const [first, second] = [1, 2].map((t) => sentTo("scores", t, stay));
      return { key: "transition", wants: "sign", answer: gradient[stay], values: { first, second } };
    }
    case find("emissions"): {
      const values = { marginal: sentTo("obs", last - 1, from) };
      return { key: "emission", wants: "number", answer: gradient[(last - 1) * tags.length + from], values };
    }
    default:
      return undefined;
  }
}
