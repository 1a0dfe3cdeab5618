// Lines a file of predictions up with the gold one, token by token.
import { InputError, type Sentence, type Span } from "@backtag/corpus";
import { note } from "../io/output.js";

type Range = [start: number, end: number];

/** Retokenises each pair of sentences so that they compare by position, and refuses files with different sentences. */
export function align(gold: Sentence[], predicted: Sentence[], file: string): void {
  let goldLines: Map<string, number | undefined> | undefined;
  let [total, differing, first] = [0, 0, ""];
  for (const [index, sentence] of predicted.slice(0, gold.length).entries()) {
    const wanted = gold[index];
    const refuse = (cause: string): never => {
      const advice = "both files need the same sentences in the same order";
      throw new InputError(`${cause}; ${advice}`, { file, line: sentence.line });
    };
    useCommonTokens(wanted, sentence);
    const { tokens, line } = sentence;
    if (tokens.length !== wanted.tokens.length) {
      refuse(
        `this sentence has ${tokens.length} tokens, and the gold one at line ${wanted.line} has ${wanted.tokens.length}`,
      );
    }
    total += tokens.length;
    const changed = [...tokens.keys()].filter((t) => normalized(tokens[t]) !== normalized(wanted.tokens[t]));
    if (changed.length === 0) continue;

    const example = `${JSON.stringify(tokens[changed[0]])} for ${JSON.stringify(wanted.tokens[changed[0]])}`;
    goldLines ??= new Map(gold.map(({ tokens, line }) => [tokens.join(""), line]));
    if (goldLines.has(tokens.join(""))) {
      refuse(
        `this is the gold sentence at line ${goldLines.get(tokens.join(""))}, and not the one at line ${wanted.line}`,
      );
    }
    if (changed.length > Math.max(2, 0.75 * tokens.length)) {
      refuse(`most tokens differ from those of the gold sentence at line ${wanted.line}, first ${example}`);
    }
    differing += changed.length;
    first ||= `${example} in the sentence at line ${line}`;
  }
  if (gold.length !== predicted.length) {
    throw new InputError(`it has ${predicted.length} sentences, and the gold file has ${gold.length}`, { file });
  }
  const difference = `${differing} of its ${total} tokens differ from the gold file's, first ${first}`;
  if (differing > total / 2) throw new InputError(`${difference}; are these the predictions for that file?`, { file });
  if (differing > 0) note(`${file}: ${difference}. They are compared by position.`);
}

/** Many taggers write their tokens in lower case, or in another Unicode form. */
function normalized(token: string): string {
  return token.normalize("NFKC").toLowerCase();
}

/** Cuts two tokenisations of the same characters wherever either has a cut, so that their spans can be compared. */
function useCommonTokens(a: Sentence, b: Sentence): void {
  const hasSameText = a.text !== undefined && a.text === b.text && a.offsets && b.offsets;
  const [ours, theirs] = [a, b].map((sentence) => (hasSameText ? (sentence as Placed) : withoutSpaces(sentence)));
  if (ours.text !== theirs.text) return;
  const { text } = ours;
  const cuts = [...new Set([ours.offsets, theirs.offsets].flat(2))].sort((x, y) => x - y);
  const tokens: string[] = [];
  /** How many of the new tokens lie before each cut. */
  const positions = new Map<number, number>();
  for (const [index, cut] of cuts.entries()) {
    positions.set(cut, tokens.length);
    const piece = text.slice(cut, cuts[index + 1] ?? cut);
    if (piece.trim() !== "") tokens.push(piece);
  }
  const inNewTokens = (range: Range): Range => range.map((cut) => positions.get(cut)) as Range;
  retokenize(a, tokens, ours.offsets.map(inNewTokens));
  retokenize(b, tokens, theirs.offsets.map(inNewTokens));
}

type Placed = Required<Pick<Sentence, "text" | "offsets">>;

/** White space is left out, since a token of one file may hold a space at which the other file cuts. */
function withoutSpaces({ tokens }: Sentence): Placed {
  let text = "";
  const offsets = tokens.map((token): Range => {
    const start = text.length;
    text += token.replace(/\s/g, "");
    return [start, text.length];
  });
  return { text, offsets };
}

/** `ranges` says which of the new tokens each old token has become. */
function retokenize(sentence: Sentence, tokens: string[], ranges: Range[]): void {
  const move = ({ type, start, end }: Span): Span => ({ type, start: ranges[start][0], end: ranges[end - 1][1] });
  sentence.tokens = tokens;
  sentence.spans = sentence.spans.map(move);
  sentence.overlapping &&= sentence.overlapping.map(move);
  sentence.unknown &&= sentence.unknown.flatMap((t) =>
    Array.from({ length: ranges[t][1] - ranges[t][0] }, (_, piece) => ranges[t][0] + piece),
  );
}
