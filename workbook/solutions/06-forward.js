// Step 6. The forward sweep: a solution
import { add } from "./01-values.js";
import { logsumexp } from "./03-logsumexp.js";

/** From previous[tags], obs[tags] and transitions[from][to], the next `previous`: a new list of Values, [tags]. */
export function forwardStep(previous, obs, transitions) {
  const scores = previous.map((_, from) => obs.map((_, to) => add(previous[from], obs[to], transitions[from][to])));
  return obs.map((_, to) => logsumexp(scores.map((row) => row[to])));
}

/** log Z, as a Value. The start scores count at the first word, and the end scores count after the last word. */
export function logZ(crf) {
  const { emissions, transitions, start, end } = crf;
  let previous = emissions[0].map((score, tag) => add(start[tag], score));
  for (const obs of emissions.slice(1)) previous = forwardStep(previous, obs, transitions);
  return logsumexp(previous.map((score, tag) => add(score, end[tag])));
}
