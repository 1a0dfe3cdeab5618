// What figure 9 says in words: which model is shown, and what was wrong with a file.
import type { VNode } from "preact";
import { clip, count, fixed } from "../ui/format.js";
import { box, problem } from "../ui/results.js";
import type { Phase } from "./run.js";
import type { NamedCorpus } from "./samples.js";
import { type Entry, entries, failure, leftOut, preparing, startTraining } from "./session.js";

const LONGEST_LIST = 200;
const PHASES: Record<Phase, string> = {
  training: "Training.",
  paused: "Paused.",
  stopped: "Stopped.",
  finished: "Finished.",
  failed: "Failed.",
};
const ENCODINGS = {
  gb18030: "Simplified Chinese (GBK)",
  big5: "Traditional Chinese (Big5)",
  shift_jis: "Japanese (Shift JIS)",
  "euc-jp": "Japanese (EUC-JP)",
  "euc-kr": "Korean (EUC-KR)",
  "windows-1250": "Central European (1250)",
  "windows-1251": "Cyrillic (1251)",
  "koi8-r": "Cyrillic (KOI8-R)",
  "windows-1252": "Western (1252)",
  "windows-1253": "Greek (1253)",
  "windows-1254": "Turkish (1254)",
  "windows-1255": "Hebrew (1255)",
  "windows-1256": "Arabic (1256)",
  "windows-1257": "Baltic (1257)",
  "windows-1258": "Vietnamese (1258)",
  "windows-874": "Thai (874)",
  macintosh: "Western (Mac Roman)",
  "utf-16le": "UTF-16 (little-endian)",
  "utf-16be": "UTF-16 (big-endian)",
};

/** The lines under figure 9's buttons. */
export function status(entry: Entry): VNode {
  const { message, corpus } = failure.value ?? { message: "", corpus: entry.corpus };
  const isEncodingInDoubt = corpus && (corpus.encoding || message.includes("--encoding"));
  const unopened = clip(leftOut.value.join(", "), LONGEST_LIST);
  const warnings = [
    ...(unopened ? [`the page opens one file at a time, so it left out ${unopened}`] : []),
    ...(entry.summary?.warnings ?? []),
  ];
  return box("messages", [
    <p class="status" role="status">
      {preparing.value ? `Reading ${preparing.value.name}…` : describe(entry)}
    </p>,
    warnings.map((warning) => <p class="status">Warning: {forPage(warning)}</p>),
    problem(failure.value && forPage(message)),
    isEncodingInDoubt && encodingMenu(corpus),
  ]);
}

function describe(entry: Entry): string {
  const { corpus, run } = entry;
  const { name, f1 } = entry.model.value;
  const size = entry.summary?.size ?? 0;
  const hasOtherRuns = entries.value.some((other) => other.run && other !== entry);
  const sentences = [
    run && PHASES[run.phase.value],
    `Showing ${name}${typeof f1 === "number" ? `, with a held-out F1 of ${fixed(1)(f1)}` : ""}.`,
    corpus && `Corpus: ${corpus.name}, ${count(size)} ${size === 1 ? "sentence" : "sentences"}.`,
    hasOtherRuns && "Your other runs are kept in the Model menu.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The readers' messages speak of the command's flags, and a page has none. */
function forPage(message: string): string {
  const text = `${message.replace("--encoding", "the menu below")}.`;
  const advice = "Flags are for the command: give them to “backtag train”, and open its model here.";
  return /[ (]--[a-z]/.test(text) ? `${text} ${advice}` : text;
}

function encodingMenu(corpus: NamedCorpus): VNode {
  const { encoding = "windows-1252" } = corpus;
  const readAgain = (event: SubmitEvent): void => {
    event.preventDefault();
    startTraining({ ...corpus, encoding: String(new FormData(event.target as HTMLFormElement).get("encoding")) });
  };
  const options = Object.entries(ENCODINGS).map(([value, name]) => (
    <option value={value} selected={value === encoding}>
      {name}
    </option>
  ));
  return (
    <form class="controls" onSubmit={readAgain}>
      <label class="field">
        Encoding
        <select name="encoding">{options}</select>
      </label>
      <button type="submit">Read it again</button>
    </form>
  );
}
