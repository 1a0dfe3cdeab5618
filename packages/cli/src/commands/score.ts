import { type Corpus, countTypes, findMistakes, InputError, judgeable, type Sentence, score } from "@backtag/corpus";
import { parseFile, readCorpus } from "../io/corpora.js";
import { nameOf, readBytes } from "../io/files.js";
import { warn } from "../io/output.js";
import { align } from "../score/align.js";
import { printScores, type ScoreFlags } from "../score/report.js";

/** `backtag score GOLD [PREDICTED]` */
export async function run(goldPath: string, predictedPath: string | undefined, flags: ScoreFlags): Promise<void> {
  const isOneFile = predictedPath === undefined;
  const path = predictedPath ?? goldPath;
  const file = nameOf(path);
  const goldBytes = await readBytes(goldPath);
  const bytes = isOneFile ? goldBytes : await readBytes(path);
  const goldFlags = isOneFile ? { ...flags, tagColumn: flags.tagColumn ?? -2 } : flags;
  const predictedFlags = { ...flags, unchecked: true, ...(isOneFile && { tagColumn: -1 }) };

  const gold = await readCorpus([goldPath], goldFlags, { bytes: goldBytes });
  const scheme = flags.scheme ?? schemeOfPredictions(gold.files[0], await parseFile(path, predictedFlags, { bytes }));
  const predicted = await readCorpus([path], { ...predictedFlags, scheme }, { bytes });
  align(gold.sentences, predicted.sentences, file);
  const [goldTypes, types] = [gold, predicted].map(({ sentences }) => [...countTypes(sentences).keys()]);
  for (const type of types.filter((type) => !goldTypes.includes(type))) {
    const goldType = goldTypes.find((other) => other.toLowerCase() === type.toLowerCase());
    if (goldType) throw new InputError(`its type ${type} is ${goldType} in the gold file; spell them alike`, { file });
  }
  if (goldTypes.length > 0 && types.length > 0 && !types.some((type) => goldTypes.includes(type))) {
    warn(`no predicted type (such as ${types[0]}) is a gold type (such as ${goldTypes[0]})`);
  }
  const predictionsOf = (key: "spans" | "overlapping"): Pick<Sentence, "spans">[] =>
    judgeable(
      gold.sentences,
      predicted.sentences.map((sentence) => sentence[key] ?? []),
    );
  const overlapping = predictionsOf("overlapping");
  const judged = predictionsOf("spans").map(({ spans }, index) => ({ spans, overlapping: overlapping[index].spans }));
  const errors = flags.errors ? findMistakes(gold.sentences, judged) : [];
  printScores(gold.sentences, { ...score(gold.sentences, judged), errors }, flags);
}

/** Predictions that open entities with I- look like IO or IOB1, but beside BIO gold they are faulty BIO. */
function schemeOfPredictions(gold: Corpus, predicted: Corpus): ScoreFlags["scheme"] {
  return gold.scheme !== "offsets" && gold.scheme !== "io" && ["io", "iob1"].includes(predicted.scheme)
    ? gold.scheme
    : undefined;
}
