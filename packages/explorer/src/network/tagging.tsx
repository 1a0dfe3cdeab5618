// Part 5, last figure: the reader's own sentence, with its entities and their probabilities.
import type { Entity, Reading, Tagged, Tagger } from "@backtag/toolkit";
import type { ComponentChildren, VNode } from "preact";
import { button, textField } from "../ui/controls.js";
import { count, number, percent } from "../ui/format.js";
import { draw, say } from "../ui/page.js";
import { bar, box, list, problem } from "../ui/results.js";
import { SAMPLES } from "./samples.js";
import { type Entry, ownSentence, preparing, shown, startTraining, typed, wholeText } from "./session.js";

const READINGS = 3;

// Figure 11.
draw("tagging", () => {
  const [whole, text] = [wholeText.value, ownSentence.value];
  const lengths = { kept: count([...text].length), all: count([...whole].length) };
  return [
    box(
      "controls",
      textField("Sentence", { value: whole }, (edited) => (typed.value = edited)),
    ),
    text !== whole && problem(say("text cut", lengths)),
    shown.value && entitiesIn(text, shown.value),
  ];
});

function entitiesIn(text: string, entry: Entry): ComponentChildren {
  if (text.trim() === "") return box("empty", "Type a sentence.");
  const { tagger, name } = entry.model.value;
  const tagged = tagger.tag(text, { nBest: READINGS });
  return [
    scriptHint(text, entry),
    <p class="status">Tagged by {name}.</p>,
    marked(tagged),
    readings(tagged.nBest ?? []),
  ];
}

/** The characters in each model's vocabularies, which are too large to go through at every key. */
const alphabets = new WeakMap<Tagger, Set<string>>();

function alphabetOf(tagger: Tagger): Set<string> {
  const alphabet =
    alphabets.get(tagger) ?? new Set(Object.values(tagger.description.vocabularies).flat().join("").toLowerCase());
  alphabets.set(tagger, alphabet);
  return alphabet;
}

/** Warns of text that the model cannot read, and offers a sample in its script. */
function scriptHint(text: string, { model, corpus }: Entry): VNode | undefined {
  const alphabet = alphabetOf(model.value.tagger);
  const letters = text.toLowerCase().match(/\p{Letter}/gu) ?? [];
  const unknown = letters.filter((letter) => !alphabet.has(letter));
  if (unknown.length <= letters.length / 2) return undefined;
  const sample = SAMPLES.find((other) => other !== corpus && unknown.some((letter) => other.letter.test(letter)));
  return box("controls hint", [
    <p role="status">
      This model has never seen most of these characters, so its tags are guesses.
      {!sample && " Open a corpus that has them in figure 9."}
    </p>,
    sample && button(`Train on ${sample.name}`, () => preparing.value || startTraining(sample)),
  ]);
}

function marked({ text, entities }: Tagged): VNode {
  const mark = ({ text, type, confidence }: Entity): VNode => (
    <mark>
      <span>{text}</span>
      <small>
        <b>{type}</b> {number(confidence, percent)}
      </small>
    </mark>
  );
  const pieces = entities.map((entity, i) => [text.slice(entities[i - 1]?.end ?? 0, entity.start), mark(entity)]);
  return <p class="tagged">{[pieces, text.slice(entities.at(-1)?.end ?? 0)]}</p>;
}

function readings(best: Reading[]): VNode {
  const rows = best.map(({ entities, probability }) => [
    entities.map(({ text, type }) => `${text} (${type})`).join(", ") || "no entities",
    number(probability, percent),
    bar(probability),
  ]);
  return list("ranking", ["the likeliest paths", "probability", ""], rows);
}
