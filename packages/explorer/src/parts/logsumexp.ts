// Part 3, first figure: one logsumexp, and how it splits its gradient.
import { grad, logsumexp, tensor } from "@backtag/autograd";
import { signal } from "@preact/signals";
import { slider } from "../ui/controls.js";
import { fixed, number } from "../ui/format.js";
import { draw } from "../ui/page.js";
import { bar, box, readouts } from "../ui/results.js";

const inputs = [signal(2), signal(1), signal(-0.5)];

// Figure 4.
draw("one-logsumexp", () => {
  const values = inputs.map(({ value }) => value);
  const x = tensor(values, { dtype: "float64", requiresGrad: true });
  const y = logsumexp(x);
  const gradient = grad(y, [x])[0].toArray<number[]>();
  const total = gradient.reduce((sum, share) => sum + share);
  const rows = gradient.map((share, i) => [
    slider("abc"[i], inputs[i], { min: -4, max: 4, step: 0.1 }, fixed(1)),
    box("share", bar(share), number(share)),
  ]);
  return [
    box("splitting", box("title", "input"), box("title", "its gradient"), rows),
    readouts({ "logsumexp(a, b, c)": number(y.item()), "sum of the gradients": number(total) }),
  ];
});
