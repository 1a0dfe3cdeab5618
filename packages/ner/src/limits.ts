/** The most that we read. Up to these sizes, time and memory grow in step with the input. */
export const LIMITS = {
  tokensInSentence: 50_000,
  tokensInCorpus: 10_000_000,
  /** As BIOES tags, this many types are 2,001 tags. */
  types: 500,
  /** Of a corpus file, or of one line of a stream: JavaScript's strings end a little above this. */
  bytes: 500_000_000,
} as const;
