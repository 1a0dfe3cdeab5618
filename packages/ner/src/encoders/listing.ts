import { replaceable } from "@backtag/autograd/internal";
import { countTokens, type Tokens } from "@backtag/corpus";
import type { EncodedFeatures } from "@backtag/crf/internal";
import type { Templates } from "./templates.js";

/** The row of every feature in a batch, each with its token. */
export const listFeatures = replaceable(
  (sentences: readonly Tokens[], featuresOf: Templates<number>): EncodedFeatures => {
    // A token has up to 22 features, unless a setting adds more.
    let from = new Int32Array(22 * countTokens(sentences));
    let to = from.slice();
    let count = 0;
    let items = 0;
    for (const sentence of sentences) {
      featuresOf(sentence, (rows, t) => {
        while (count + rows.length > from.length) [from, to] = [from, to].map(doubled);
        for (let i = 0; i < rows.length; i++, count++) {
          from[count] = rows[i];
          to[count] = items + t;
        }
      });
      items += sentence.tokens.length;
    }
    return { from: from.subarray(0, count), to: to.subarray(0, count), items };
  },
);

function doubled(list: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(2 * list.length);
  longer.set(list);
  return longer;
}
