// Tagging each word by itself goes wrong, and scores for neighbouring tags mend it. See docs/guide/1-tags.md.
const words = ["Ada", "Lovelace", "joined"];
const tags = ["Other", "Person"];
const gold = [1, 1, 0]; // Person, Person, Other
// emissions[word][tag]
const emissions = [
  [1.5, 0],
  [0, 2],
  [1, 1],
];

const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

function softmax(scores) {
  const z = total(scores.map(Math.exp));
  return scores.map((score) => Math.exp(score) / z);
}

console.log("Each word by itself");
for (const [t, word] of words.entries()) {
  const probabilities = softmax(emissions[t]);
  const shown = tags.map((tag, j) => `${tag} ${probabilities[j].toFixed(3)}`).join("  ");
  console.log(`  ${word.padEnd(9)} ${shown}  loss ${(-Math.log(probabilities[gold[t]])).toFixed(3)}`);
}

// transitions[from][to]
const transitions = [
  [0.5, -1],
  [2, 0],
];
const [other, person] = softmax(tags.map((_, j) => emissions[2][j] + transitions[1][j]));
console.log(`"joined" after a Person: Other ${other.toFixed(3)}  Person ${person.toFixed(3)}`);

// Output:
// Each word by itself
//   Ada       Other 0.818  Person 0.182  loss 1.701
//   Lovelace  Other 0.119  Person 0.881  loss 0.127
//   joined    Other 0.500  Person 0.500  loss 0.693
// "joined" after a Person: Other 0.881  Person 0.119
