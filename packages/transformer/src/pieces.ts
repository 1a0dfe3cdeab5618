// Cuts tokens into the word pieces that a checkpoint knows.
import { Tokenizer } from "@huggingface/tokenizers";

/** Only this many characters of a token are read. No word is as long, and a million would fill a thousand windows. */
const LONGEST_TOKEN = 1000;

const RARE_CHINESE = "[\u{20000}-\u{2A6DF}\u{2A700}-\u{2B81F}\u{2B920}-\u{2CEAF}\u{2F800}-\u{2FA1F}]";

/** The parts of tokenizer.json that are changed here. */
interface TokenizerFile {
  added_tokens: { id: number; content: string; special: boolean }[];
  normalizer: Step | null;
  pre_tokenizer: Step | null;
  model: { vocab: Record<string, number> | [piece: string, score: number][] };
}
type Step = Record<string, unknown>;

/** A checkpoint's tokenizer, for text that is already split into tokens. */
export class PieceTokenizer {
  /** The id of the marker that begins a sequence: `[CLS]` or `<s>`. */
  readonly start: number;
  /** The id of the marker that ends a sequence: `[SEP]` or `</s>`. */
  readonly end: number;
  private readonly tokenizer: Tokenizer;
  /** Whether a word's first piece holds the space before it, as in RoBERTa. */
  private readonly readsSpaces: boolean;

  /** Takes the parsed tokenizer.json, and tokenizer_config.json if there is one. */
  constructor(tokenizerJson: object, tokenizerConfigJson: object = {}) {
    const file = tokenizerJson as TokenizerFile;
    if (!file?.model?.vocab || !Array.isArray(file.added_tokens)) {
      throw new Error("tokenizer.json must hold an object with a model, its vocab, and added_tokens");
    }
    const adapted = {
      ...withoutSpecialTokens(file),
      normalizer: withSettings(file.normalizer, tokenizerConfigJson as Step),
      pre_tokenizer: withoutAddedSpace(file.pre_tokenizer),
    };
    this.readsSpaces = JSON.stringify(file.pre_tokenizer ?? null).includes('"ByteLevel"');
    try {
      this.tokenizer = new Tokenizer(adapted, {});
    } catch (error) {
      throw new Error(`tokenizer.json cannot be used: ${(error as Error).message}`, { cause: error });
    }
    const added = new Map(file.added_tokens.map(({ content, id }) => [content, id]));
    const markers = this.tokenizer
      .tokenize("", { add_special_tokens: true })
      .map((marker: string) => added.get(marker) ?? this.tokenizer.token_to_id(marker));
    const [start, end] = markers;
    if (markers.length !== 2 || start === undefined || end === undefined) {
      throw new Error("tokenizer.json must put one marker before a text and one after it, such as [CLS] and [SEP]");
    }
    this.start = start;
    this.end = end;
  }

  /**
   * The ids of a token's pieces. Some tokens, such as a zero-width space, may have none. RoBERTa knows a word by the
   * space before it, which a token has lost, so the space is put back unless `afterSpace` is false.
   */
  piecesOf(token: string, afterSpace: boolean = true): number[] {
    const space = this.readsSpaces && afterSpace && /^[^ ]/.test(token) ? " " : "";
    return this.tokenizer.encode(space + token.slice(0, LONGEST_TOKEN), { add_special_tokens: false }).ids;
  }
}

/** Keeps `[SEP]` or `</s>` in a text from being read as a marker. */
function withoutSpecialTokens(file: TokenizerFile): TokenizerFile {
  const special = new Set(file.added_tokens.filter((token) => token.special).map((token) => token.id));
  let { vocab } = file.model;
  // A unigram model would still find them in its own list. No word has a space in it, so a space hides them.
  if (Array.isArray(vocab)) vocab = vocab.map((entry, id) => (special.has(id) ? [` ${entry[0]}`, entry[1]] : entry));
  return {
    ...file,
    added_tokens: file.added_tokens.filter((token) => !token.special),
    model: { ...file.model, vocab },
  };
}

/** As in Transformers, tokenizer_config.json has the last word on how BERT normalises text. */
function withSettings(normalizer: Step | null, settings: Step): Step | null {
  if (normalizer?.type !== "BertNormalizer") return normalizer;
  const bert = {
    ...normalizer,
    lowercase: settings.do_lower_case ?? normalizer.lowercase,
    strip_accents: settings.strip_accents ?? normalizer.strip_accents,
    handle_chinese_chars: settings.tokenize_chinese_chars ?? normalizer.handle_chinese_chars,
  };
  // Transformers also sets apart the Chinese characters past U+FFFF, and never lowers Σ to the ς that ends a word.
  const steps = [
    bert.handle_chinese_chars && { type: "Replace", pattern: { Regex: RARE_CHINESE }, content: " $& " },
    bert.lowercase && { type: "Replace", pattern: { String: "Σ" }, content: "σ" },
    bert,
  ];
  return { type: "Sequence", normalizers: steps.filter(Boolean) };
}

/** Leaves it to `piecesOf` to say which tokens follow a space. */
function withoutAddedSpace(step: Step | null): Step | null {
  if (Array.isArray(step?.pretokenizers)) return { ...step, pretokenizers: step.pretokenizers.map(withoutAddedSpace) };
  return step?.type === "ByteLevel" ? { ...step, add_prefix_space: false } : step;
}
