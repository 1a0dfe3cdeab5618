// A BiLSTM-CRF from its parts, small enough to read at once. See docs/guide/10-tagger.md.
import { Adam, Embedding, Linear, manualSeed } from "backtag/autograd";
import { Crf } from "backtag/crf";
import { BiLstm } from "backtag/lstm";

// "Florence" is a person or a place, and only the words around it can tell which.
const tags = ["O", "B-PER", "I-PER", "B-LOC"];
const sentences = ["Florence Adler sang", "Florence is sunny", "we met Florence", "we toured Florence"];
const gold = [
  [1, 2, 0],
  [3, 0, 0],
  [0, 0, 1],
  [0, 0, 3],
];

const vocabulary = [...new Set(sentences.join(" ").split(" "))];
const ids = sentences.map((sentence) => sentence.split(" ").map((word) => vocabulary.indexOf(word)));

manualSeed(1);
const embedding = new Embedding({ numEmbeddings: vocabulary.length, embeddingDim: 8 });
const lstm = new BiLstm({ inputSize: 8, hiddenSize: 8 });
const projection = new Linear({ inFeatures: 16, outFeatures: tags.length });
const crf = new Crf({ tags, scheme: "bio" });

function emissions() {
  const vectors = embedding.forward(ids); // [sentence, word, 8]
  const { output } = lstm.forward(vectors); // [sentence, word, 16]
  return projection.forward(output); // [sentence, word, tag]
}

const parameters = [embedding, lstm, projection, crf].flatMap((layer) => layer.parameters());
const optimizer = new Adam(parameters, { lr: 0.05 });
for (let step = 0; step <= 30; step++) {
  const loss = crf.loss(emissions(), gold);
  if (step % 10 === 0) console.log(`step ${step}: loss ${loss.item().toFixed(1)}`);
  optimizer.zeroGrad();
  loss.backward();
  optimizer.step();
}

for (const [i, { path }] of crf.decode(emissions()).entries()) {
  console.log(sentences[i].padEnd(22), path.map((tag) => tags[tag]).join(" "));
}

// Output:
// step 0: loss 14.9
// step 10: loss 1.6
// step 20: loss 0.5
// step 30: loss 0.0
// Florence Adler sang    B-PER I-PER O
// Florence is sunny      B-LOC O O
// we met Florence        O O B-PER
// we toured Florence     O O B-LOC
