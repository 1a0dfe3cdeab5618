// A solution to exercise 1: the derivative of logsumexp.
import { checkLogsumexp } from "../checks.js";

/**
 * Going forward, y = log(exp(x[0]) + exp(x[1]) + …). Going back, the number `g` has arrived at y: it is ∂loss/∂y.
 * Return a list with ∂loss/∂x[i] for each input.
 */
function logsumexpBackward(x, g) {
  // Taking out the largest input changes no share, and keeps exp from overflowing.
  const largest = Math.max(...x);
  const weights = x.map((value) => Math.exp(value - largest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => (g * weight) / total);
}

checkLogsumexp(logsumexpBackward);
