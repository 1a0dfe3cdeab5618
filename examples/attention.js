// Attention on three words, with numbers small enough to follow by hand. See docs/guide/15-attention.md.
import { div, eye, matmul, softmax, tensor, transpose, zeros } from "backtag/autograd";
import { Attention } from "backtag/transformer";

// A word's two numbers say whether it is a known first name, and whether it has a capital letter.
const embeddings = { Ada: [1, 1], Lovelace: [0, 1], joined: [0, 0], when: [0, 0] };
const embed = (sentence) => tensor(sentence.split(" ").map((word) => embeddings[word])); // [word, 2]

// The weights of three linear layers, with a row for each number that the layer gives.
const layers = {
  query: tensor([
    [0, 2],
    [0, 1],
  ]),
  key: eye(2), // eye(2) leaves a vector as it is
  value: eye(2),
};

function attend(x) {
  const [queries, keys, values] = Object.values(layers).map((weight) => matmul(x, transpose(weight)));
  const matches = matmul(queries, transpose(keys)); // [word that asks, word that answers]
  const scaled = div(matches, Math.sqrt(2));
  const attentionWeights = softmax(scaled); // of each row
  return { queries, matches, scaled, "attention weights": attentionWeights, mixes: matmul(attentionWeights, values) };
}

const showRow = (row) => row.map((value) => value.toFixed(3)).join(" ");
const show = (name, rows) => console.log(name.padEnd(22), rows.map(showRow).join("  /  "));

const x = embed("Ada Lovelace joined");
for (const [name, table] of Object.entries(attend(x))) show(name, table.toArray());

// The check: backtag's own layer, with the same weights, no biases, and a last layer that changes nothing.
const attention = new Attention({ width: 2, heads: 1 });
const parameters = attention.namedParameters();
for (const [name, weight] of Object.entries({ ...layers, output: eye(2) })) {
  parameters.get(`${name}.weight`).assign(weight);
  parameters.get(`${name}.bias`).assign(zeros([2]));
}
show("backtag's Attention", attention.forward(x).toArray());

console.log("\nThe mix for Lovelace");
for (const sentence of ["Ada Lovelace joined", "when Lovelace joined", "joined Lovelace Ada"]) {
  show(sentence, [attend(embed(sentence)).mixes.toArray()[1]]);
}

// Output:
// queries                2.000 1.000  /  2.000 1.000  /  0.000 0.000
// matches                3.000 1.000 0.000  /  3.000 1.000 0.000  /  0.000 0.000 0.000
// scaled                 2.121 0.707 0.000  /  2.121 0.707 0.000  /  0.000 0.000 0.000
// attention weights      0.734 0.178 0.088  /  0.734 0.178 0.088  /  0.333 0.333 0.333
// mixes                  0.734 0.912  /  0.734 0.912  /  0.333 0.667
// backtag's Attention    0.734 0.912  /  0.734 0.912  /  0.333 0.667
//
// The mix for Lovelace
// Ada Lovelace joined    0.734 0.912
// when Lovelace joined   0.000 0.503
// joined Lovelace Ada    0.734 0.912
