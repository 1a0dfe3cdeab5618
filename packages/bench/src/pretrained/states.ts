// Checks that our pieces and states are those of Transformers, on real checkpoints.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { noGrad } from "@backtag/autograd";
import { findFiles } from "@backtag/cli/pretrained";
import { loadTransformer, PieceTokenizer } from "@backtag/transformer";
import { peer, scratchFolder } from "../places.js";
import { figuresOf } from "../processes.js";
import { largestDifference, startTable } from "../report.js";
import { BEST, CHINESE, type Flags, locate, MULTILINGUAL, SMALL } from "./common.js";

const TOLERANCE = 1e-4;
const SENTENCES = [
  "Maria Lindgren flew from São Paulo to LONDON .",
  "Zoë 's 1,984 € reached İzmir via @vantor_mills #late 😀",
  "我 在 北 京 见 了 Иван",
].map((sentence) => sentence.split(" "));

interface Encoded {
  pieces: number[];
  /** The embeddings' and then each block's, as `[pieces, width]` in one list. */
  states: number[][];
}

export async function states(flags: Flags): Promise<void> {
  const input = join(scratchFolder(), "sentences.json");
  writeFileSync(input, JSON.stringify(SENTENCES));
  const head = ["Transformer", "Pieces", "The same pieces", "Largest difference", `Within ${TOLERANCE}`];
  const table = startTable("States in Transformers", head);
  for (const model of flags.models ?? [SMALL, BEST, MULTILINGUAL, CHINESE]) {
    const files = await findFiles(locate(model, flags));
    const theirs = await figuresOf<Encoded[]>([...peer("transformer_peer.py"), "states", files.name, input]);
    const tokenizer = new PieceTokenizer(files.tokenizer, files.tokenizerConfig);
    const transformer = await loadTransformer(files.config, files.weights);

    const { start, end } = tokenizer;
    const pieces = SENTENCES.map((tokens) => [start, ...tokens.flatMap((token) => tokenizer.piecesOf(token)), end]);
    const hasSamePieces = pieces.every((ids, i) => ids.join() === theirs[i].pieces.join());
    const ours = noGrad(() => transformer.forward(pieces));
    const differences = ours.map(({ data }, layer) =>
      largestDifference(
        data,
        theirs.flatMap(({ states }) => states[layer]),
      ),
    );
    const difference = Math.max(...differences);
    const verdicts = [hasSamePieces, difference <= TOLERANCE];
    if (verdicts.includes(false)) process.exitCode = 1;
    const [same, within] = verdicts.map((isMet) => (isMet ? "yes" : "**no**"));
    table.add([model, String(pieces.flat().length), same, difference.toExponential(1), within]);
  }
  table.end();
}
