// The model of PyTorch's BiLSTM-CRF tutorial, written with backtag. See docs/from-pytorch.md.
import { Embedding, Linear, Module, manualSeed, noGrad, Sgd } from "backtag/autograd";
import { Crf } from "backtag/crf";
import { BiLstm } from "backtag/lstm";

const tags = ["B", "I", "O"]; // START and STOP are not tags here
const examples = [
  ["the royal mint hired ada lovelace on monday", "O B I O B I O O"],
  ["charles babbage grows mint in london", "B I O O O B"],
].map((pair) => pair.map((text) => text.split(" ")));
const vocabulary = [...new Set(examples.flatMap(([words]) => words))];

class BiLstmCrf extends Module {
  embedding = this.register("embedding", new Embedding({ numEmbeddings: vocabulary.length, embeddingDim: 8 }));
  lstm = this.register("lstm", new BiLstm({ inputSize: 8, hiddenSize: 4 }));
  output = this.register("output", new Linear({ inFeatures: 8, outFeatures: tags.length }));
  crf = this.register("crf", new Crf({ tags }));

  emissions(words) {
    const ids = [words.map((word) => vocabulary.indexOf(word))]; // a batch of one sentence
    const states = this.lstm.forward(this.embedding.forward(ids)).output; // [1, time, 8]
    return this.output.forward(states); // [1, time, tags]
  }

  loss(words, gold) {
    return this.crf.loss(this.emissions(words), [gold.map((name) => tags.indexOf(name))]);
  }

  predict(words) {
    const [{ path }] = noGrad(() => this.crf.decode(this.emissions(words)));
    return path.map((tag) => tags[tag]);
  }
}

manualSeed(1);
const model = new BiLstmCrf();
const optimizer = new Sgd(model.parameters(), { lr: 0.1, weightDecay: 1e-4 });

function report(when) {
  for (const [words] of examples) console.log(when, model.predict(words).join(" ").padEnd(16), words.join(" "));
}

report("before:");
for (let epoch = 0; epoch < 50; epoch++) {
  for (const [words, gold] of examples) {
    optimizer.zeroGrad();
    model.loss(words, gold).backward();
    optimizer.step();
  }
}
report("after: ");

// Output:
// before: O O O O I I I I  the royal mint hired ada lovelace on monday
// before: O I I I I I      charles babbage grows mint in london
// after:  O B I O B I O O  the royal mint hired ada lovelace on monday
// after:  B I O O O B      charles babbage grows mint in london
