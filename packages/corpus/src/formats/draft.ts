import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import type { TagScheme } from "../schemes.js";
import type { Sentence } from "../sentence.js";
import { type Counting, parseCounting } from "./counting.js";

/** The kinds of corpus file. `columns` are separated by spaces, and `tsv` by tabs. */
export type Layout =
  "columns" | "tsv" | "csv" | "conllu" | "json" | "jsonl" | "brat" | "webanno" | "pubtator" | "inline" | "rasa";

/** A column's number (from 1, or from -1 for the last), its name in the header, or a JSON key. */
export type Column = number | string;

/** How to read a corpus. What is left out is detected. */
export interface CorpusOptions {
  /** The name to use in messages. */
  file?: string;
  /** The encoding of bytes, such as `"gbk"`. */
  encoding?: string;
  layout?: Layout;
  scheme?: TagScheme;
  /** The tokens, or the text. */
  tokenColumn?: Column;
  /** The tags, or the entities. */
  tagColumn?: Column;
  /** Extra inputs, such as part of speech. They become `Sentence.columns`. */
  featureColumns?: Column[];
  /** The tags that the integers 0, 1, 2... stand for. */
  labels?: string[];
  /** The tag of a token whose tag is not known. The default is `"?"`. */
  unknownTag?: string;
  /** The tag of a token outside every entity, if it is not `"O"`. */
  outsideTag?: string;
  /** The text that a brat `.ann` file marks: the content of the `.txt` file beside it. */
  text?: string | Uint8Array;
  /** Drop the entities that break the scheme's rules, where the default is to repair them. */
  strict?: boolean;
  /** How the file counts offsets, if not as its tool does: `"graphemes"`, say, or `"utf-8,end-included"`. */
  offsets?: string;
  /** The keys of an entity in JSON, where they are not the usual ones. */
  entityKeys?: { start?: string; end?: string; type?: string; text?: string };
  /** Read a file that holds only pre-labels, which no person has checked. */
  unchecked?: boolean;
  /** Go on, with a warning, where an entity cannot be kept as it is. The default is to refuse the file. */
  lossy?: boolean;
  /** Accept a file in which every record was skipped. */
  allowEmpty?: boolean;
}

/** The lines of a text, for `Draft.each`. */
export function numbered(text: string): { content: string; line: number }[] {
  return text.split("\n").map((content, index) => ({ content, line: index + 1 }));
}

/** The corpus so far, with its warnings. Readers add sentences; their tags become spans once all have been seen. */
export class Draft {
  readonly sentences: Sentence[] = [];
  /** The texts that a person saw, and rejected or skipped. */
  readonly skipped: string[] = [];
  /** The tags of the sentences that came with tags, as the file spells them. */
  readonly tags = new Map<Sentence, string[]>();
  /** The first line on which each spelling occurs. */
  readonly tagLines = new Map<string, number | undefined>();
  readonly unknownTag: string;
  /** The way of counting offsets that the options name. */
  readonly counting?: Counting;
  /** The line that is being read, inside `each`. */
  line?: number;
  private readonly notes = new Map<string, { count: number; line?: number }>();
  private tokenCount = 0;

  constructor(readonly options: CorpusOptions) {
    this.unknownTag = options.unknownTag ?? "?";
    if (options.offsets !== undefined) this.counting = parseCounting(options.offsets);
  }

  /** Goes through rows, records or sentences. Meanwhile, warnings and errors name the line of the current one. */
  *each<Part extends { line?: number }>(parts: Iterable<Part>): Generator<Part> {
    try {
      for (const part of parts) {
        this.line = part.line;
        yield part;
      }
    } finally {
      this.line = undefined;
    }
  }

  add(sentence: Sentence, tags?: string[]): void {
    if (sentence.tokens.length === 0) {
      this.warn("records without tokens were skipped");
      return;
    }
    this.checkSize(sentence.tokens.length, sentence.line, sentence.offsets !== undefined);
    this.tokenCount += sentence.tokens.length;
    this.sentences.push(sentence);
    if (tags) this.tags.set(sentence, tags);
  }

  /** Refuses a sentence of this length if it passes a limit. A text may be a document, which training divides. */
  checkSize(length: number, line: number | undefined, isText = false): void {
    if (length > LIMITS.tokensInSentence && !isText) {
      const limit = LIMITS.tokensInSentence.toLocaleString("en");
      this.fail(`this sentence passes the limit of ${limit} tokens; divide it (in columns, by blank lines)`, line);
    }
    if (this.tokenCount + length > LIMITS.tokensInCorpus) {
      this.fail(`the corpus passes the limit of ${LIMITS.tokensInCorpus.toLocaleString("en")} tokens here`, line);
    }
  }

  checkText(text: string): void {
    if (text.length <= LIMITS.charactersInText) return;
    this.fail(`this text passes the limit of ${LIMITS.charactersInText / 1e6} million characters; divide it`);
  }

  sawTag(tag: string): void {
    if (!this.tagLines.has(tag)) this.tagLines.set(tag, this.line);
  }

  /** Records that something happened `count` times, if it did. Repeats are added up and reported once. */
  warn(message: string, count = 1): void {
    const note = this.notes.get(message) ?? { count: 0, line: this.line };
    if (count > 0) this.notes.set(message, { count: note.count + count, line: note.line });
  }

  /** Refuses the file for `cause`, unless the user accepts losses. Then `remedy` becomes a warning. */
  lose(cause: string, remedy: string): void {
    if (!this.options.lossy) this.fail(`${cause} (with --lossy, ${remedy})`);
    this.warn(remedy);
  }

  warnings(): string[] {
    const place = this.options.file === undefined ? "" : `${this.options.file}: `;
    return [...this.notes].map(([message, { count, line }]) =>
      line === undefined ? place + message : `${place}${message}: ${count}, first at line ${line}`,
    );
  }

  fail(cause: string, line = this.line): never {
    throw new InputError(cause, { file: this.options.file, line });
  }
}
