// Part 5, second figure: how much gradient reaches each word's emissions, and each step of each LSTM.
import type { Sentence } from "@backtag/ner";
import { button } from "../ui/controls.js";
import { box, type Child, classes, h, mount, render } from "../ui/dom.js";
import { type Format, number, percent } from "../ui/format.js";
import { type Probe, probe } from "./probe.js";
import type { Current, Session } from "./session.js";

const MOST_WORDS = 11;

/** Gradients span many powers of ten. */
const size: Format = (value) => (value === 0 ? "0" : value < 0.001 ? value.toExponential(0) : value.toPrecision(2));

/** The start of a sentence, cut where no entity is. */
function shorten(sentence: Sentence): Sentence {
  const cut = sentence.spans.find(({ start, end }) => start < MOST_WORDS && end > MOST_WORDS)?.start ?? MOST_WORDS;
  return {
    tokens: sentence.tokens.slice(0, cut),
    spans: sentence.spans.filter(({ end }) => end <= cut),
    columns: sentence.columns?.map((column) => column.slice(0, cut)),
  };
}

/** The held-out sentences that are worth showing: first those that fit whole, and of those the richest in names. */
function candidates({ heldOut, tagger: { types } }: Current): Sentence[] {
  const isCut = ({ tokens }: Sentence): number => Number(tokens.length > MOST_WORDS);
  return heldOut
    .filter(({ spans, unknown }) => !unknown?.length && spans.every(({ type }) => types.includes(type)))
    .sort((a, b) => isCut(a) - isCut(b) || b.spans.length - a.spans.length)
    .map(shorten)
    .filter(({ spans }) => spans.length > 0);
}

/** Figure 10. Where no labelled sentence is known, it uses the reader's own. */
export function showReach(session: Session): void {
  let turn = 0;
  let only: number | undefined;

  let words = "";
  const [head, body, note] = [h("thead"), h("tbody"), h("p", { class: "status" })];
  const pick = (t?: number): void => {
    only = t;
    draw();
  };
  const another = button("Another sentence", () => {
    turn++;
    pick();
  });

  function draw(): void {
    const { current } = session;
    if (!current) return;
    const labelled = candidates(current);
    const sentence = labelled[turn % labelled.length] ?? shorten(current.tagger.tag(session.typed));
    const { tokens } = sentence;
    another.hidden = labelled.length < 2;
    const source =
      labelled.length > 0 ? "A held-out sentence" : "Your sentence from figure 11, with its best path as gold";
    note.textContent = `${source}. Gradients in ${current.name}.`;
    // The buttons stay while a run redraws the bars, or a click on one could be lost.
    if (words !== JSON.stringify(tokens)) {
      words = JSON.stringify(tokens);
      only = undefined;
      const buttons = tokens.map((token, t) => button(token, () => pick(only === t ? undefined : t)));
      render(
        head,
        h(
          "tr",
          {},
          h("td"),
          buttons.map((word) => h("th", { scope: "col" }, word)),
        ),
      );
    }
    for (const [t, word] of head.querySelectorAll("button").entries()) word.ariaPressed = String(t === only);
    render(body, tokens.length > 0 && rows(probe(current.tagger, sentence, only), only));
  }

  const all = button("Send back every word’s gradient", () => pick());
  mount("reach", note, box("scroll", h("table", { class: "reach" }, head, body)), box("controls", all, another));
  session.watchModel(draw);
}

function rows({ gold, goldMarginals, emissions, rightward, leftward }: Probe, only?: number): Child {
  const row = (name: string, cells: Child[]): Child =>
    h(
      "tr",
      { "data-name": name },
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", {}, cell)),
    );
  const bars = (name: string, lengths: number[], isSent: (t: number) => boolean = () => true): Child => {
    const longest = Math.max(...lengths.filter((_, t) => isSent(t))) || 1;
    const column = (length: number, t: number): Child =>
      h(
        "span",
        { class: classes({ column: true, held: !isSent(t) }), style: `--share: ${isSent(t) ? length / longest : 0}` },
        number(length, size),
      );
    return row(name, lengths.map(column));
  };
  return [
    row("gold tag", gold),
    row(
      "its marginal",
      goldMarginals.map((marginal) => number(marginal, percent)),
    ),
    bars("emissions", emissions, (t) => only === undefined || t === only),
    rightward
      ? bars("LSTM reading →", rightward)
      : h("tr", {}, h("td", { colspan: gold.length + 1 }, "This kind of model has no LSTM.")),
    leftward ? bars("LSTM reading ←", leftward) : false,
  ];
}
