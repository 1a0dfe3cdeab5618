// Reverse mode on a graph of seven nodes, one node at a time. See docs/guide/1-reverse-mode.md.
import { add, backwardSteps, exp, gradcheck, log, sub, tensor } from "backtag/autograd";

const a = tensor(1, { dtype: "float64", requiresGrad: true, label: "a" });
const b = tensor(2, { dtype: "float64", requiresGrad: true, label: "b" });

function lossOf(a, b) {
  const z = add(exp(a).named("exp a"), exp(b).named("exp b")).named("Z");
  return sub(log(z).named("log Z"), a).named("loss");
}

const show = (x) => x.item().toFixed(3).padStart(6);
for (const { node, gradient, sent } of backwardSteps(lossOf(a, b))) {
  const gifts = sent.map((share, i) => `  sends ${show(share)} to ${node.op.inputs[i].label}`);
  console.log(`${node.label.padEnd(5)}  value ${show(node)}  gradient ${show(gradient)}${gifts.join("")}`);
}
console.log("Nudging each input agrees:", gradcheck(lossOf, [a, b]).ok);

// Output:
// loss   value  1.313  gradient  1.000  sends  1.000 to log Z  sends -1.000 to a
// log Z  value  2.313  gradient  1.000  sends  0.099 to Z
// Z      value 10.107  gradient  0.099  sends  0.099 to exp a  sends  0.099 to exp b
// exp b  value  7.389  gradient  0.099  sends  0.731 to b
// exp a  value  2.718  gradient  0.099  sends  0.269 to a
// b      value  2.000  gradient  0.731
// a      value  1.000  gradient -0.731
// Nudging each input agrees: true
