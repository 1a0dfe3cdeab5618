// Label bias: a MEMM and a CRF with the same data, features and training. Only the CRF can fit the data.
// See docs/guide/8-features.md.
import { FeatureCrf, FeatureMemm } from "backtag/crf";

const place = ["B-LOC", "E-LOC"];
const person = ["B-PER", "E-PER"];

// "Jordan" usually begins a place. Only the second word tells when it does not.
const examples = [
  [["Jordan", "River"], place],
  [["Jordan", "Valley"], place],
  [["Jordan", "Lake"], place],
  [["Jordan", "Smith"], person],
];

// Each token sees only its own word. A feature for the next word would rescue the MEMM here, but no window is
// wide enough for every case. Under the BIOES rules each B tag has one way out: the E tag of its type.
const options = { features: (words) => words.map((word) => [word]), scheme: "bioes", l2: 0.01 };
const training = { epochs: 300 };

const models = {
  MEMM: new FeatureMemm(examples, options).fit(training),
  CRF: new FeatureCrf(examples, options).fit(training),
};

for (const [name, model] of Object.entries(models)) {
  console.log(name);
  for (const [words, gold] of examples) {
    const [{ output, probability }] = model.probabilities(words);
    const verdict = output.join() === gold.join() ? "right" : "WRONG";
    console.log(`  ${words.join(" ").padEnd(14)} ${output.join(" ")}  ${probability.toFixed(2)}  ${verdict}`);
  }
}

console.log(`
The MEMM takes a softmax at each step. At "Jordan" it gives B-LOC 3 chances in 4. At the next word it has
one way out, which gets probability 1 whatever that word is, so "Smith" can change nothing.
The CRF takes one softmax over whole paths, so a strong score for "Smith" overturns the first tag.`);

// Output:
// MEMM
//   Jordan River   B-LOC E-LOC  0.75  right
//   Jordan Valley  B-LOC E-LOC  0.75  right
//   Jordan Lake    B-LOC E-LOC  0.75  right
//   Jordan Smith   B-LOC E-LOC  0.75  WRONG
// CRF
//   Jordan River   B-LOC E-LOC  0.99  right
//   Jordan Valley  B-LOC E-LOC  0.99  right
//   Jordan Lake    B-LOC E-LOC  0.99  right
//   Jordan Smith   B-PER E-PER  0.97  right
//
// The MEMM takes a softmax at each step. At "Jordan" it gives B-LOC 3 chances in 4. At the next word it has
// one way out, which gets probability 1 whatever that word is, so "Smith" can change nothing.
// The CRF takes one softmax over whole paths, so a strong score for "Smith" overturns the first tag.
