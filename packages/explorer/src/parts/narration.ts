// What to say at each moment of the two passes, and the working that shows it. The sentences are in page.html.
import { grad, softmax } from "@backtag/autograd";
import type { ComponentChildren } from "preact";
import { hasNoMoves } from "../example/example.js";
import { initials, number, percent, short } from "../ui/format.js";
import type { Equation, Grid } from "../ui/grid.js";
import { say } from "../ui/page.js";
import { gradientOf, type Stop, type Trace } from "./trace.js";

/** A few sentences, and the tables and operators that lead up to the node's own table. */
export type Narration = [text: ComponentChildren, ...working: Equation];

/** Explains how a node's value comes from its inputs. */
export function narrateForward({ example, find }: Trace, { label, t, word, inputs }: Stop): Narration {
  const [a, b, c] = inputs.map((input) => input.table());
  const probability = number(Math.exp(-find("loss").value.item()), percent);
  const text = say(`forward ${label}`, { word, gold: initials(example.gold, example.tags), probability });
  if (label === "gold score") return [text, a, ",", b, "→"];
  if (label === "obs") return [text, a, "→"];
  if (label === "scores") return [text, a, "+", b, "+", c, "="];
  if (label === "loss") return [text, a, "−", b, "="];
  if (label === "previous" && t === 0) return [say("forward first previous", { word }), a, "="];
  return [text, a, "logsumexp →"];
}

/** Explains how a node's gradient comes from the nodes that used it. */
export function narrateBackward(trace: Trace, stop: Stop): Narration {
  const { example, find } = trace;
  const { label, t, word, table, value } = stop;
  const text = say(`backward ${label}`, { word, before: example.words[t - 1] });
  const from = (...node: Parameters<typeof find>): Grid => gradientOf(find(...node));
  const shares = (name: string): Grid => table(name, softmax(value, 1));
  /** What one node of the graph sends to this one when it is itself sent 1. */
  const sentBy = (sender: Stop["label"], name: string): Grid => table(name, grad(find(sender).value, [value])[0]);

  switch (label) {
    case "loss":
      return [text];
    case "log Z":
      return [text, from("loss"), "× 1 ="];
    case "previous": {
      const meaning = [say("a marginal", { word }), counted(trace, [t])];
      if (t < example.words.length - 1) return [[text, meaning], from("scores", t + 1), "collect each row →"];
      return [
        [say("backward last previous", { word }), meaning],
        from("log Z"),
        "×",
        shares("softmax of previous"),
        "=",
      ];
    }
    case "scores":
      return [
        [text, counted(trace, [t - 1, t])],
        from("previous", t),
        "×",
        shares("shares: each column’s softmax"),
        "=",
      ];
    case "obs":
      if (t === 0) return [say("backward first obs", { word }), from("previous", 0), "="];
      return [text, from("scores", t), "collect each column →"];
    case "gold score":
      return [text, from("loss"), "× −1 ="];
    case "transitions": {
      const counts = { ...sentBy("gold score", "gold counts"), format: short };
      return [text, from("scores", 1), "+", from("scores", 2), "−", counts, "="];
    }
    case "emissions": {
      const minusGold = ["−", sentBy("gold score", "gold"), "="];
      if (!hasNoMoves(example)) return [text, sentBy("log Z", "marginals"), ...minusGold];
      return [[text, say("without transitions")], table("softmax of each word", softmax(value, 2)), ...minusGold];
    }
  }
}

/** The first cell's probability without any gradient: the sum over the paths with the first tag at these words. */
function counted({ crf, emissions, example }: Trace, words: number[]): ComponentChildren {
  const paths = crf.enumerate(emissions)[0].paths.filter(({ path }) => words.every((t) => path[t] === 0));
  const probability = number(paths.reduce((sum, { probability }) => sum + probability, 0));
  return say("by brute force", {
    paths: new Intl.ListFormat("en-GB").format(paths.map(({ path }) => initials(path, example.tags))),
    probability,
  });
}
