// Part 5, last figure: the reader's own sentence, with its entities and their probabilities.
import type { Entity, Reading, Tagged } from "@backtag/ner";
import { bar } from "../ui/controls.js";
import { box, type Child, h, mount, render } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import type { Current, Session } from "./session.js";

const FIRST_SENTENCE = "Maria Lindgren of Halvorsen Energy flew to Nairobi on Tuesday.";
const MOST_CHARACTERS = 1000;
const READINGS = 3;

/** Figure 11. `onTagged` hears of each result. */
export function showTagging(session: Session, onTagged: (tagged: Tagged | undefined) => void): void {
  const input = h("input", { type: "text", value: FIRST_SENTENCE, maxlength: MOST_CHARACTERS, oninput: draw });
  const result = box("stack");
  let drawn: Current | undefined;

  function draw(): void {
    drawn = session.current;
    const tagged = input.value.trim() === "" ? undefined : drawn?.tagger.tag(input.value, { nBest: READINGS });
    const status = h("p", { class: "status" }, `Tagged by ${drawn?.name}.`);
    render(result, tagged ? [marked(tagged), readings(tagged.nBest ?? []), status] : box("empty", "Type a sentence."));
    onTagged(tagged);
  }

  mount("tagging", box("controls", h("label", { class: "field" }, "Sentence", input)), result);
  session.watch(() => session.current !== drawn && draw());
}

function marked({ text, entities }: Tagged): Child {
  const mark = ({ text, type, confidence }: Entity): Child =>
    h("mark", {}, h("span", {}, text), h("small", {}, h("b", {}, type), " ", number(confidence, percent)));
  const pieces = entities.map((entity, i) => [text.slice(entities[i - 1]?.end ?? 0, entity.start), mark(entity)]);
  return h("p", { class: "tagged" }, pieces, text.slice(entities.at(-1)?.end ?? 0));
}

function readings(best: Reading[]): Child {
  const rows = best.map(({ entities, probability }) =>
    h(
      "tr",
      {},
      h("td", {}, entities.map(({ text, type }) => `${text} (${type})`).join(", ") || "no entities"),
      h("td", {}, number(probability, percent)),
      h("td", { class: "wide-only" }, bar(probability)),
    ),
  );
  const head = h("tr", {}, h("th", {}, "the likeliest paths"), h("th", {}, "share"), h("td", { class: "wide-only" }));
  return h("table", { class: "list ranking" }, h("thead", {}, head), h("tbody", {}, rows));
}
