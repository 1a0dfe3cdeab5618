// The `backtag` command. This file only declares flags: each command's code is loaded when it runs.
import { Command, Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import {
  corpusFlags,
  encodingFlag,
  featureColumnsFlag,
  jsonFlag,
  schemeNames,
  scoreFlags,
  settingFlags,
  threadsFlag,
  wholeNumber,
  withFlags,
} from "./flags.js";
import { describeFailure } from "./io/output.js";

const program = new Command("backtag")
  .description("Train a named-entity tagger offline, and see how it learns.")
  .version(manifest.version);

const train = program
  .command("train")
  .description("train a tagger on labelled sentences")
  .argument("<train>", "a corpus")
  .requiredOption("--out <model>", "the model file to write")
  .option("--dev <file>", 'the corpus that chooses the best epoch, or "none" (default: a held-out share)')
  .option("--vectors <file>", "pretrained word vectors, as GloVe, word2vec or fastText text")
  .option(
    "--max-vectors <n>",
    "vectors to keep besides those of the training words (default: 160 MB of them)",
    wholeNumber(0),
  )
  .option("--from <model>", "go on from this model, adding new words and types")
  .option("--resume", "go on from the checkpoint of an interrupted run")
  .option("--report <file>", "write an HTML page with the curves and the transitions")
  .addOption(threadsFlag())
  .addOption(jsonFlag())
  .action(async (file, flags) => (await import("./commands/train.js")).run(file, flags));
withFlags(train, [...settingFlags(), ...corpusFlags()]);

withFlags(program.command("eval"), [...scoreFlags(), ...corpusFlags()])
  .description("score a model on labelled sentences")
  .argument("<model>", "a model")
  .argument("<gold>", "a corpus")
  .addOption(threadsFlag())
  .addOption(jsonFlag())
  .action(async (model, gold, flags) => (await import("./commands/eval.js")).run(model, gold, flags));

program
  .command("tag")
  .description("find the entities in text")
  .argument("<model>", "a model")
  .argument("[file]", "a sentence or a paragraph on each line (default: standard input)")
  .addOption(
    new Option("--format <format>", "what to write (default: text on a terminal, else jsonl)").choices([
      "text",
      "jsonl",
      "conll",
      "html",
    ]),
  )
  .addOption(
    new Option("--input <kind>", "raw text, tokens between spaces, a token on each line, or JSON records")
      .choices(["text", "tokens", "conll", "jsonl"])
      .default("text"),
  )
  .addOption(new Option("--json", "the same as --format jsonl").conflicts("format"))
  .option("--n-best <n>", "also list this many of the likeliest readings", wholeNumber(1, 1000))
  .addOption(featureColumnsFlag())
  .addOption(encodingFlag())
  .addOption(threadsFlag())
  .action(async (model, file = "-", flags) => (await import("./commands/tag.js")).run(model, file, flags));

withFlags(program.command("score"), [...scoreFlags(), ...corpusFlags()])
  .description("score predicted tags against gold ones, as conlleval does")
  .argument("<gold>", "the gold corpus; if alone, its last two columns are the gold and the predicted tags")
  .argument("[predicted]", "the same sentences with predicted tags")
  .addOption(jsonFlag())
  .action(async (gold, predicted, flags) => (await import("./commands/score.js")).run(gold, predicted, flags));

withFlags(program.command("inspect"), corpusFlags())
  .description("describe a corpus or a model, and warn of what would spoil training")
  .argument("<file>", "a corpus or a model")
  .option("--dev <file>", "a dev or test corpus to compare with it")
  .addOption(jsonFlag())
  .action(async (file, flags) => (await import("./commands/inspect.js")).run(file, flags));

withFlags(program.command("convert"), corpusFlags("--input-scheme"))
  .description("write a corpus to standard output in another layout or tag scheme")
  .argument("<file>", "a corpus")
  .addOption(new Option("--to <layout>", "the layout to write").choices(["conll", "jsonl"]).makeOptionMandatory())
  .addOption(new Option("--scheme <scheme>", "the tag scheme to write").choices(schemeNames).default("bio"))
  .action(async (file, flags) => (await import("./commands/convert.js")).run(file, flags));

program
  .command("gradcheck")
  .description("check the gradient of every op, layer and kind of tagger against finite differences")
  .addOption(jsonFlag())
  .action(async (flags) => (await import("./commands/gradcheck.js")).run(flags));

program
  .command("explain")
  .description("walk through a CRF's loss and gradients, or show why a model chose its tags")
  .argument("[model]", "a trained model; without one, a worked example is explained")
  .argument("[sentence]", "the text for that model to tag")
  .option("--scores <file>", "explain your own numbers: JSON with tags, emissions, transitions and gold")
  .addOption(
    new Option("--graph <format>", "print the loss's autograd graph").choices(["dot", "mermaid"]).conflicts("json"),
  )
  .addOption(jsonFlag())
  .action(async (model, sentence, flags) => (await import("./commands/explain.js")).run(model, sentence, flags));

program
  .command("explore")
  .description("serve the interactive page about backpropagation through a CRF, to this computer only")
  .option("--out <file>", "write the page as one HTML file instead")
  .addOption(
    new Option("--port <n>", "the port (default: a free one)").argParser(wholeNumber(0, 65535)).conflicts("out"),
  )
  .action(async (flags) => (await import("./commands/explore.js")).run(flags));

function fail(error: unknown): never {
  // A reader such as `head` has closed the pipe: it has all that it wants.
  if ((error as NodeJS.ErrnoException | undefined)?.code === "EPIPE") process.exit(0);
  process.stderr.write(`error: ${describeFailure(error)}\n`);
  process.exit(1);
}

process.on("uncaughtException", fail);
program.parseAsync().catch(fail);
