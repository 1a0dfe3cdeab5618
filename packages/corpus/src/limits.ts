/** The most that we read and train on. Up to these sizes, time and memory grow in step with the input. */
export const LIMITS = {
  tokensInSentence: 50_000,
  /** Text that goes on for this many tokens without an end of a sentence is given one. */
  tokensWithoutStop: 10_000,
  /** Of a text that is held whole with its tokens: a record, a line, or a string to tag. */
  charactersInText: 5_000_000,
  /** A text's tokens times the number of its readings that are asked for. */
  tokensInReadings: 2_000_000,
  tokensInCorpus: 10_000_000,
  /** As BIOES tags, this many types are 2,001 tags. */
  types: 500,
  /** Of a corpus file, or of one line of a stream: JavaScript's strings end a little above this. */
  bytes: 500_000_000,
  /** Of a YAML file, which is held whole as a tree. */
  charactersInYaml: 20_000_000,
  /** A sentence's tokens times the model's tags. For each of those, training holds about 300 bytes. */
  scoresInSentence: 26_000_000,
  /** Of a model or a checkpoint: Node reads and writes no larger file in one piece. */
  modelBytes: 2_000_000_000,
  /** The characters of all the vocabularies, which are stored as one string. */
  vocabularyCharacters: 200_000_000,
} as const;
