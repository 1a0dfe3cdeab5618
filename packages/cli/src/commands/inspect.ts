import { countTokens, countTypes, reviewCorpus } from "@backtag/corpus";
import { isSafetensors } from "@backtag/toolkit/internal";
import { max, sum } from "d3-array";
import type { CorpusFlags } from "../flags.js";
import { describeRepeated, findRepeated, formatRepeated } from "../inspect/duplicates.js";
import { inspectModel } from "../inspect/model.js";
import { readCorpus } from "../io/corpora.js";
import { listFiles } from "../io/folders.js";
import { readModelBytes } from "../io/models.js";
import { print, printJson, warn } from "../io/output.js";
import { formatTable } from "../io/table.js";

type InspectFlags = CorpusFlags & { dev?: string[]; json?: boolean };

/** `backtag inspect FILE...` */
export async function run(given: string[], flags: InspectFlags): Promise<void> {
  const devPaths = listFiles(flags.dev ?? []);
  const paths = listFiles(given, { except: devPaths });
  const bytes = paths.length === 1 ? await readModelBytes(paths[0]) : undefined;
  if (bytes && isSafetensors(bytes)) return inspectModel(paths[0], bytes, flags);

  const { sentences, files, warnings } = await readCorpus(paths, { ...flags, unchecked: true }, { bytes });
  const each = (key: "layout" | "scheme"): string => [...new Set(files.map((file) => file[key]))].join(", ");
  const [layout, scheme] = [each("layout"), each("scheme")];
  const dev = await readCorpus(devPaths, flags);
  const advice = reviewCorpus(sentences, dev.sentences);
  const repeated = findRepeated(sentences);
  const contradictions = repeated.filter(({ contradictory }) => contradictory).length;
  if (contradictions > 0) advice.push(`sentences whose copies are labelled differently: ${contradictions}`);
  for (const warning of advice) warn(warning);

  const counts = {
    sentences: sentences.length,
    tokens: countTokens(sentences),
    entities: sum(sentences, ({ spans }) => spans.length),
    unknownTags: sum(sentences, ({ unknown }) => unknown?.length),
    longestSentence: max(sentences, ({ tokens }) => tokens.length) ?? 0,
  };
  const types = countTypes(sentences);
  const result = { ...counts, types: Object.fromEntries(types), layout, scheme, warnings: [...warnings, ...advice] };
  if (flags.json) return printJson({ ...result, duplicates: repeated.map(describeRepeated), contradictions });
  const rows = [
    ["layout", layout],
    ["scheme", scheme],
    ["sentences", counts.sentences],
    ...(repeated.length > 0 ? [["  repeated", repeated.length]] : []),
    ["tokens", counts.tokens],
    ["longest sentence", counts.longestSentence],
    ...(counts.unknownTags > 0 ? [["unknown tags", counts.unknownTags]] : []),
    ["entities", counts.entities],
    ...[...types].map(([type, count]) => [`  ${type}`, count]),
  ];
  print(formatTable(rows));
  if (repeated.length > 0) print(`\n${formatRepeated(repeated)}`);
}
