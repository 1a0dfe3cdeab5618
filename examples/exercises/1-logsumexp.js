// Exercise 1: the derivative of logsumexp. Read docs/guide/1-reverse-mode.md first.
// Edit this file until `node examples/exercises/1-logsumexp.js` says that it is solved.
import { checkLogsumexp } from "./checks.js";

/**
 * Going forward, y = log(exp(x[0]) + exp(x[1]) + …). Going back, the number `g` has arrived at y: it is ∂loss/∂y.
 * Return a list with ∂loss/∂x[i] for each input.
 */
function logsumexpBackward(x, g) {
  // Your turn. This copies the gradient to every input, which is what a plain sum would do.
  return x.map(() => g);
}

checkLogsumexp(logsumexpBackward);
