import { drawCrf, drawLstm, drawPath, range } from "../cases.js";
import { frozen, judgePath, measure, read, valuesOf } from "../measure.js";
import { bestPath, dot, expectedOf, labelled, lossOf, lstmStep, mapNumbers, slopes } from "../reference.js";

const RATE = 0.5;

function drawModel(draw, vocabulary, width, size, tags) {
  const { emissions, ...tables } = drawCrf(draw, 0, tags);
  const embeddings = draw.table(vocabulary, width);
  return { embeddings, lstm: drawLstm(draw, width, size), output: draw.table(tags, size), ...tables };
}

function crfOf(model, words) {
  let hidden = model.output[0].map(() => 0);
  let cell = hidden;
  const emissions = words.map((word) => {
    [hidden, cell] = lstmStep({ x: model.embeddings[word], hidden, cell, ...model.lstm });
    return model.output.map((row) => dot(row, hidden));
  });
  return { ...model, emissions };
}

/** The model after a step of gradient descent. */
function descend(model, words, gold) {
  const gradients = [];
  mapNumbers(
    slopes((nudged) => lossOf(crfOf(nudged, words), gold), model),
    (slope) => gradients.push(slope),
  );
  return mapNumbers(model, (x) => x - RATE * gradients.shift());
}

/** Puts the LSTM's tables beside the others, with the CRF's first, as they are the easiest to follow. */
const tablesOf = ({ lstm, embeddings, output, ...crf }) => ({ ...crf, output, ...lstm, embeddings });
const modelOf = ({ input, recurrent, bias, ...rest }) => frozen({ ...rest, lstm: { input, recurrent, bias } });

const drawSentence = (draw, words, width, size) => ({
  model: drawModel(draw, 2, width, size, 2),
  words: drawPath(draw, words, 2),
});
const sentences = {
  shapes: [
    [1, 1, 1],
    [2, 1, 1],
    [3, 1, 2],
    [3, 2, 1],
  ],
  make: drawSentence,
};

const training = (calls, title, hint) => ({
  title: `trainStep(model, words, gold, ${RATE})${title}`,
  hint,
  shapes: sentences.shapes,
  make: (draw, ...shape) => ({ ...drawSentence(draw, ...shape), gold: drawPath(draw, shape[0], 2) }),
  expected({ model, words, gold }) {
    const before = calls === 1 ? model : descend(model, words, gold);
    const after = descend(before, words, gold);
    return { result: lossOf(crfOf(before, words), gold), ...labelled(tablesOf(after), "new") };
  },
  given(code, { model, words, gold }) {
    const values = valuesOf(code, model);
    const losses = range(calls).map(() => code.trainStep(values, frozen(words), frozen(gold), RATE));
    return { result: losses.at(-1), ...labelled(tablesOf(read(values, "data")), "new") };
  },
});

export const parts = [
  {
    title: "emissionsOf(model, words)",
    hint: "Begin with zero Values, model.output[0].length for each state. For each word: its embedding, lstmCell, linear.",
    ...sentences,
    expected: ({ model, words }) => expectedOf((tables) => crfOf(modelOf(tables), words).emissions, tablesOf(model)),
    given: (code, { model, words }) =>
      measure(code, (tables) => code.emissionsOf(modelOf(tables), frozen(words)), tablesOf(model)),
  },
  training(1, "", "Find the loss, go backward from it, and take rate × grad off the data of every parameter."),
  training(2, ", called twice", "Each call must begin afresh: a new graph, and every grad at 0."),
  {
    title: "predict(model, words)",
    hint: "viterbi needs plain numbers in all four tables: see numbersIn.",
    ...sentences,
    expected: ({ model, words }) => judgePath(crfOf(model, words), bestPath(crfOf(model, words))),
    given: (code, { model, words }) => judgePath(crfOf(model, words), code.predict(valuesOf(code, model), words)),
  },
  {
    title: "training on two sentences, in which only the first word tells the tag of the last",
    hint: "Each piece is right alone. Does one of them keep something from an earlier call?",
    shapes: [[]],
    isLarge: true,
    make: (draw) => ({ model: mapNumbers(drawModel(draw, 3, 3, 4, 3), (x) => x / 4), tag: 1 + draw.below(2) }),
    expected: ({ tag }) => ({
      "tags after training": [
        [0, tag],
        [0, 3 - tag],
      ],
    }),
    given(code, { model, tag }) {
      const values = valuesOf(code, model);
      for (let epoch = 0; epoch < 1000; epoch++) {
        const total = code.trainStep(values, [0, 2], [0, tag], 0.2) + code.trainStep(values, [1, 2], [0, 3 - tag], 0.2);
        if (total < 0.2) break;
      }
      return { "tags after training": [code.predict(values, [0, 2]), code.predict(values, [1, 2])] };
    },
  },
];

export const mistakes = [
  [
    "The state is not carried from word to word, so the LSTM remembers nothing.",
    "], state, model.lstm",
    "], { hidden: zeros, cell: zeros }, model.lstm",
  ],
  ["The emissions come from the hidden state, not from the cell.", "linear(state.hidden", "linear(state.cell"],
  ["A wrong sign: that climbs the loss. Move against the gradient.", "data -=", "data +="],
  ["The rate is forgotten.", "rate * parameter.grad", "parameter.grad"],
  [
    "Nothing moves. Call backward on the loss, and then change each parameter's data, not its grad.",
    "backward(output);",
    "",
  ],
  [
    "The gradients are not zeroed. backward adds to them, so the last step's are still there.",
    "parameter.grad = 0;",
    ";",
  ],
  ["Each parameter is replaced by its step. Subtract the step from it: -=.", "data -= rate", "data = -rate"],
  [
    "Only the LSTM's weights move. Use parametersOf(model), which lists every table.",
    "= parametersOf(model);",
    "= parametersOf(model.lstm);",
  ],
  [
    "That is the loss after the move. Return the loss from before it.",
    "return output.data",
    "return loss({ emissions: emissionsOf(model, words), transitions, start, end }, gold).data",
  ],
];
