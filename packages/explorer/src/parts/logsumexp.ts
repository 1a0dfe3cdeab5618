// Part 3, first figure: one logsumexp, and how it shares out its gradient.
import { grad, logsumexp, tensor } from "@backtag/autograd";
import { bar, readouts, slider } from "../ui/controls.js";
import { box, mount, render } from "../ui/dom.js";
import { fixed, number } from "../ui/format.js";

/** Figure 4. */
export function showLogsumexp(): void {
  const values = [2, 1, -0.5];
  const shares = values.map(() => box("share"));
  const result = box("result");

  function draw(): void {
    const x = tensor(values, { dtype: "float64", requiresGrad: true });
    const y = logsumexp(x);
    const gradient = grad(y, [x])[0].toArray<number[]>();
    for (const [i, share] of gradient.entries()) render(shares[i], bar(share), number(share));
    const total = gradient.reduce((sum, share) => sum + share);
    render(result, readouts({ "logsumexp(a, b, c)": number(y.item()), "sum of the gradients": number(total) }));
  }

  const sliders = values.map((value, i) =>
    slider("abc"[i], { min: -4, max: 4, step: 0.1, value, show: fixed(1) }, (moved) => {
      values[i] = moved;
      draw();
    }),
  );
  const rows = sliders.map((input, i) => [input, shares[i]]);
  mount("one-logsumexp", box("sharing", box("title", "input"), box("title", "its gradient"), rows), result);
  draw();
}
