// Part 3, last figure: with its transitions at 0, the CRF's loss is softmax cross-entropy.
import { crossEntropy, softmax, sub, tensor } from "@backtag/autograd";
import { hasNoMoves, THREE_WORDS, three } from "../example/example.js";
import { button } from "../ui/controls.js";
import { number, short, signed } from "../ui/format.js";
import { equation } from "../ui/grid.js";
import { draw, say } from "../ui/page.js";
import { box, readouts, told } from "../ui/results.js";
import { unlessAsked } from "./predict.js";
import { gradientOf, trace } from "./trace.js";

function zeroOrRestore(): void {
  const { transitions, setAside } = three.value;
  const change = hasNoMoves(three.value)
    ? { transitions: setAside, setAside: THREE_WORDS.setAside }
    : { transitions: transitions.map((row) => row.map(() => 0)), setAside: transitions };
  three.value = { ...three.value, ...change };
}

// Figure 6b.
draw("cross-entropy", () => {
  const { example, find } = trace.value;
  const { gold, tags } = example;
  const isZero = hasNoMoves(example);
  const { table } = find("emissions");
  const emissions = tensor(example.emissions, { dtype: "float64" }); // [words, tags]
  const probabilities = softmax(emissions, 1);
  const oneHot = tensor(gold.map((right) => tags.map((_, tag) => Number(tag === right))));
  const difference = { ...table("softmax − gold", sub(probabilities, oneHot)), format: signed(3), heat: 1 };
  const label = isZero ? "Put the transitions back" : "Set the transitions to 0";
  return unlessAsked([
    box("controls", button(label, zeroOrRestore, { class: "primary" })),
    told(say(isZero ? "without transitions" : "with transitions")),
    equation([table("softmax of each word", probabilities), "−", { ...table("gold", oneHot), format: short }]),
    equation([difference, isZero ? "=" : "vs", gradientOf(find("emissions"))]),
    readouts({
      "sum of the cross-entropies": number(crossEntropy(emissions, gold, { reduction: "sum" }).item()),
      "the CRF’s loss": number(find("loss").value.item()),
    }),
  ]);
});
