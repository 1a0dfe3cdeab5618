// `npm start`: trains a tagger on the sample corpus, and tags sentences that it has not seen.
import { spawnSync } from "node:child_process";

function backtag(command) {
  console.log(`\n$ npx backtag ${command}`);
  const { status } = spawnSync(process.execPath, ["dist/backtag.js", ...command.split(" ")], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

backtag("train examples/data/english.conll --out build/sample.safetensors --epochs 10");
backtag("tag build/sample.safetensors examples/data/unseen.txt --format text");
console.log("\nTo try sentences of your own: npx backtag tag build/sample.safetensors");
