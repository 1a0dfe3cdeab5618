// Part 5, last figure: the reader's own sentence, with its entities and their probabilities.
import type { Entity, Reading, Tagged } from "@backtag/ner";
import { bar } from "../ui/controls.js";
import { box, type Child, h, mount, render } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import type { Current, Session } from "./session.js";

const MOST_CHARACTERS = 1000;
const READINGS = 3;

/** Figure 11. */
export function showTagging(session: Session): void {
  const input = h("input", { type: "text", value: session.typed, maxlength: MOST_CHARACTERS });
  input.addEventListener("input", () => session.type(input.value));
  const result = box("stack");
  mount("tagging", box("controls", h("label", { class: "field" }, "Sentence", input)), result);
  session.watchModel(() => render(result, session.current ? entitiesIn(session.typed, session.current) : false));
}

function entitiesIn(text: string, { tagger, name }: Current): Child {
  if (text.trim() === "") return box("empty", "Type a sentence.");
  const tagged = tagger.tag(text, { nBest: READINGS });
  return [h("p", { class: "status" }, `Tagged by ${name}.`), marked(tagged), readings(tagged.nBest ?? [])];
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
