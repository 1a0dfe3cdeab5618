// Part 5, second figure: how much gradient reaches each word's emissions, and each step of each LSTM.
import type { Sentence } from "@backtag/toolkit";
import { signal } from "@preact/signals";
import { clsx } from "clsx";
import type { ComponentChildren, VNode } from "preact";
import { button } from "../ui/controls.js";
import { type Format, number, percent } from "../ui/format.js";
import { draw, say } from "../ui/page.js";
import { box, span, table } from "../ui/results.js";
import { type Probe, probe } from "./probe.js";
import type { Model } from "./run.js";
import { ownSentence, shown } from "./session.js";
import { liveButtons } from "./transport.js";

const MOST_WORDS = 11;

/** How often the reader has asked for another sentence. */
const turn = signal(0);
/** The word whose gradient alone is sent back. It holds only while its sentence is shown. */
const picked = signal<{ words: string; t?: number }>();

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
function candidates({ heldOut, tagger: { types } }: Model): Sentence[] {
  const isCut = ({ tokens }: Sentence): number => Number(tokens.length > MOST_WORDS);
  return heldOut
    .filter(({ spans, unknown }) => !unknown?.length && spans.every(({ type }) => types.includes(type)))
    .sort((a, b) => isCut(a) - isCut(b) || b.spans.length - a.spans.length)
    .filter((sentence) => shorten(sentence).spans.length > 0);
}

// Figure 10. Where no labelled sentence is known, it uses the reader's own.
draw("reach", () => {
  if (!shown.value) return undefined;
  const { model, run } = shown.value;
  const { tagger, name } = model.value;
  const labelled = candidates(model.value);
  const whole = labelled[turn.value % labelled.length] ?? tagger.tag(ownSentence.value);
  const sentence = shorten(whole);
  const [kept, all] = [sentence.tokens.length, whole.tokens.length];
  const source =
    labelled.length > 0 ? "A held-out sentence" : "Your sentence from figure 11, with its best path as gold";
  const words = JSON.stringify(sentence.tokens);
  const only = picked.value?.words === words ? picked.value.t : undefined;
  const pick = (t?: number): unknown => (picked.value = { words, t: t === only ? undefined : t });
  const another = (): void => {
    pick();
    turn.value++;
  };
  const head = sentence.tokens.map((token, t) => (
    <th scope="col">{button(token, () => pick(t), { "aria-pressed": t === only })}</th>
  ));
  const body = sentence.tokens.length > 0 && rows(probe(tagger, sentence, only), only);
  const everyWord = button("Send back every word’s gradient", () => pick());
  return [
    <p class="status">
      {`${source}. Gradients in ${name}. `}
      {kept < all && say("sentence cut", { kept, all })}
    </p>,
    box("scroll", table("reach", [<td />, head], body)),
    <p class="status">{say(tagger.model.members.length > 1 ? "one part" : "no rules")}</p>,
    box("controls", everyWord, labelled.length > 1 && button("Another sentence", another)),
    run?.isLive && box("controls transport", liveButtons(run)),
  ];
});

function rows({ gold, goldMarginals, emissions, rightward, leftward }: Probe, only?: number): ComponentChildren {
  const cell = (content: VNode | string): VNode => <td>{content}</td>;
  const row = (name: string, cells: (VNode | string)[]): VNode => (
    <tr data-name={name}>
      <th scope="row">{name}</th>
      {cells.map(cell)}
    </tr>
  );
  const bars = (name: string, lengths: number[], isSent: (t: number) => boolean = () => true): VNode => {
    const longest = Math.max(...lengths.filter((_, t) => isSent(t))) || 1;
    const column = (length: number, t: number): VNode =>
      span(clsx("column", { held: !isSent(t) }), `--fill: ${isSent(t) ? length / longest : 0}`, number(length, size));
    return row(name, lengths.map(column));
  };
  const marginals = goldMarginals.map((marginal) => number(marginal, percent));
  const none = <td colSpan={gold.length + 1}>This kind of model has no LSTM.</td>;
  return [
    row("gold tag", gold),
    row("its marginal", marginals),
    bars("emissions", emissions, (t) => only === undefined || t === only),
    rightward ? bars("LSTM reading →", rightward) : <tr>{none}</tr>,
    leftward && bars("LSTM reading ←", leftward),
  ];
}
