// Entity F1 on real corpora.
import { join } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { keyOf, PEER_EPOCHS, type Plan, type Result, type RunFlags, Runs } from "./accuracy/runs.js";
import { type Ask, ROW_NAMES, TABLES, type TableFlags } from "./accuracy/tables.js";
import { ROOT } from "./places.js";
import { count, main, someOf } from "./processes.js";
import { printTable } from "./report.js";

function parseOptions(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new InvalidArgumentError('It must be JSON, such as {"epochs":2}.');
  }
}

function provenance(results: Result[], runs: Runs): string {
  const machines = new Set(results.map(({ hardware, jobs }) => `${hardware}, ${jobs} at a time`));
  const outdated = new Set(results.filter((result) => runs.isOutdated(result))).size;
  const warning = `\n**${outdated} of these runs were made by other code than today's; --current makes them again.**`;
  return `One thread a run. ${[...machines].join("; ")}.${outdated > 0 ? warning : ""}`;
}

async function measure(names: string[], flags: TableFlags & RunFlags & { plan?: boolean }): Promise<void> {
  const runs = new Runs(flags);
  // Each table is laid out twice: first with no results, to learn which runs it needs.
  const plans: Plan[] = [];
  const collect: Ask = (some) => {
    plans.push(...some);
    return [];
  };
  for (const name of names) TABLES[name](collect, flags);
  if (flags.plan) {
    for (const plan of runs.missing(plans)) console.log(keyOf(plan));
    return;
  }
  await runs.complete(plans);

  for (const name of names) {
    const used: Result[] = [];
    const recall: Ask = (some) => {
      const results = some.flatMap((plan) => runs.get(plan) ?? []);
      used.push(...results);
      return results.length === some.length ? results : [];
    };
    const { title, head, rows, note } = TABLES[name](recall, flags);
    const changes = flags.set ? ` Every run has \`${JSON.stringify(flags.set)}\`.` : "";
    printTable(title, head, rows, `${note}${changes}\n${provenance(used, runs)}`);
  }
}

await main(
  new Command("npm run bench:accuracy --")
    .addArgument(new Argument("[tables...]", "what to print").choices(Object.keys(TABLES)).default(["defaults"]))
    .option("--only <names>", `some corpora, kinds or ablations: ${ROW_NAMES.join(", ")}`, someOf(ROW_NAMES))
    .option("--seeds <n>", "runs for each figure", count, 3)
    .option("--jobs <n>", "runs side by side", count, 1)
    .option("--set <json>", "options of train for every run", parseOptions)
    .option("--peers", "put CRFsuite and PyTorch beside the defaults")
    .option("--peer-epochs <n>", `train PyTorch for less, and scale its time to ${PEER_EPOCHS}`, count, PEER_EPOCHS)
    .option("--results <file>", "where runs are kept", join(ROOT, "packages/bench/results/accuracy.jsonl"))
    .option("--fresh", "reuse no run")
    .option("--current", "reuse only the runs that today's code made")
    .option("--plan", "list the runs that are missing, and stop")
    .action(measure),
);
