// Tags a text again after a person has fixed the labels of some parts of it.
import { amongTokens, cutAt, cutAtEdges, InputError, inText, type Span, sentenceStarts } from "@backtag/corpus";
import type { Label } from "@backtag/crf";
import { isInPlace } from "./labelled.js";
import { joinReadings } from "./model/passages.js";
import { readingsOf } from "./model/scores.js";
import { forcedTag } from "./names/pins.js";
import { checkColumns, type Entity, type Tagger } from "./tagger.js";

/** A stretch of a text, in string indices, that is an entity of this type or, with `null`, no part of any entity. */
export interface Pin {
  type: string | null;
  start: number;
  end: number;
}

/** The entities of a text in the likeliest reading that agrees with the pins. A pin may have a type that the model lacks. */
export function tagWithPins(tagger: Tagger, text: string, pins: readonly Pin[]): Entity[] {
  const { model, description } = tagger;
  const sorted = pins.map((pin): Span => ({ ...pin, type: pin.type ?? "" })).sort((a, b) => a.start - b.start);
  for (const [i, { start, end }] of sorted.entries()) {
    if (isInPlace(sorted, i, text.length) && text.slice(start, end).trim()) continue;
    throw new InputError(`the pin from ${start} to ${end} must cover some of the text, and overlap no other pin`);
  }
  const offsets = cutAtEdges(tagger.tokenize(text).offsets, sorted);
  if (offsets.length === 0) return [];
  const sentence = { text, offsets, tokens: offsets.map((range) => text.slice(...range)) };
  checkColumns(description, sentence);

  const spans = sorted.map((pin) => amongTokens(pin, offsets));
  const labels = offsets.map((): Label => null);
  for (const span of spans) {
    for (let t = span.start; t < span.end; t++) labels[t] = forcedTag(model, span, t);
  }
  const starts = sentenceStarts(
    sentence,
    description.splitting,
    spans.filter(({ type }) => type),
  );
  const labelsBySentence = starts.map((start, i) => labels.slice(start, starts[i + 1]));
  const ofSentences = readingsOf(tagger.decoder(), cutAt(sentence, starts), undefined, labelsBySentence);
  const [best] = joinReadings(ofSentences, starts);
  const found = best.spans.map((span, i) => ({ ...inText(span, offsets), confidence: best.confidences[i] }));
  const ofUnknownTypes = sorted.filter(({ type }) => type && !description.types.includes(type));
  return [...found, ...ofUnknownTypes.map((span) => ({ ...span, confidence: 1 }))]
    .map(({ type, start, end, confidence }) => ({ type, start, end, text: text.slice(start, end), confidence }))
    .sort((a, b) => a.start - b.start);
}
