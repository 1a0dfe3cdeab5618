/** Each entry is a row of the table of ablations: options of `train` that replace the defaults. */
export const ABLATIONS: Record<string, Record<string, unknown>> = {
  "no-features": { model: "bilstm-crf" },
  "no-swaps": { entitySwap: 0 },
  "no-recall-cost": { recallCost: 0 },
  "no-shapes": { shapeSize: 0, caseHint: false },
  "no-averaging": { averaging: 0 },
  "no-word-dropout": { wordDropout: 0 },
  "no-bigrams": { bigramSize: 0 },
};
