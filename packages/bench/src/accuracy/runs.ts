// Training runs: each is made once, in a process of its own, and kept in a file for later tables.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type CorpusName, corpus, glove, job, peer, scratchFolder } from "../places.js";
import { figuresOf, run } from "../processes.js";
import { hardware } from "../report.js";
import type { Order, Outcome } from "./outcome.js";

/** How long PyTorch trains in a full run. */
export const PEER_EPOCHS = 30;

/** All that tells one run from another. */
export interface Plan {
  trainer: "backtag" | "pytorch" | "crfsuite";
  corpus: CorpusName;
  glove: boolean;
  options: Record<string, unknown>;
  seed: number;
  size?: number;
}

/** A line of the results file. `code` is a hash of the bundle that trained. */
export interface Result extends Outcome {
  key: string;
  code: string;
  hardware: string;
  jobs: number;
}

export interface RunFlags {
  results: string;
  jobs: number;
  fresh?: boolean;
  current?: boolean;
}

export function keyOf({ trainer, corpus, glove, options, seed, size }: Plan): string {
  const settings = Object.entries(options).map(([name, value]) => `${name}=${value}`);
  const data = `${corpus}${glove ? "+glove" : ""}${size ? `:${size}` : ""}`;
  return [trainer, data, ...settings.sort(), `seed=${seed}`].join(" ");
}

export class Runs {
  private readonly results = new Map<string, Result>();
  private readonly folder = scratchFolder();
  /** A copy, so that a build during a long benchmark does not change what it measures. */
  private readonly program = join(this.folder, "accuracy.mjs");
  private readonly code: string;

  constructor(private readonly flags: RunFlags) {
    const bundle = readFileSync(job("accuracy"));
    writeFileSync(this.program, bundle);
    this.code = createHash("sha256").update(bundle).digest("hex").slice(0, 12);
    if (flags.fresh || !existsSync(flags.results)) return;
    for (const [i, line] of readFileSync(flags.results, "utf8").split("\n").entries()) {
      if (line === "") continue;
      const result = parseResult(line, `${flags.results}:${i + 1}`);
      if (!flags.current || !this.isOutdated(result)) this.results.set(result.key, result);
    }
  }

  get(plan: Plan): Result | undefined {
    return this.results.get(keyOf(plan));
  }

  isOutdated({ key, code }: Result): boolean {
    return key.startsWith("backtag ") && code !== this.code;
  }

  /** Each plan that has no result yet, once. */
  missing(plans: readonly Plan[]): Plan[] {
    return [...new Map(plans.map((plan) => [keyOf(plan), plan])).values()].filter((plan) => !this.get(plan));
  }

  /** Makes the missing runs. One that fails is reported, and the others go on. */
  async complete(plans: readonly Plan[]): Promise<void> {
    // Made first, so that a missing file is heard of before any time is spent.
    const queue = this.missing(plans).map((plan, i) => ({ key: keyOf(plan), start: this.prepare(plan, i) }));
    const { results, jobs } = this.flags;
    const count = queue.length;
    let done = 0;
    mkdirSync(dirname(results), { recursive: true });
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next; next = queue.shift()) {
        try {
          const result = { key: next.key, ...(await next.start()), code: this.code, hardware: hardware(), jobs };
          appendFileSync(results, `${JSON.stringify(result)}\n`);
          this.results.set(result.key, result);
          const figures = `dev ${result.devF1?.toFixed(1) ?? "-"}, test ${result.testF1.toFixed(1)}`;
          console.error(`${++done}/${count} ${next.key}: ${figures}, ${result.seconds.toFixed(0)} s`);
        } catch (error) {
          const { message } = error as Error;
          console.error(`${++done}/${count} ${next.key} failed: ${/^\w*Error: .*/m.exec(message)?.[0] ?? message}`);
          process.exitCode = 1;
        }
      }
    };
    await Promise.all(Array.from({ length: jobs }, work));
  }

  private prepare(plan: Plan, index: number): () => Promise<Outcome> {
    const { trainer, options, seed, size } = plan;
    const files = corpus(plan.corpus);
    const vectorFile = plan.glove ? glove() : undefined;
    if (trainer === "backtag") {
      const order: Order = { files, vectorFile, options, seed, size, out: join(this.folder, `model${index}`) };
      return () => figuresOf<Outcome>([process.execPath, this.program, JSON.stringify(order)]);
    }
    const command = peer(trainer === "pytorch" ? "torch_peer.py" : "crfsuite_peer.py");
    if (trainer === "crfsuite") {
      return async () => {
        const figures = await figuresOf([...command, files.train, files.test]);
        return { testF1: figures.test_f1, seconds: figures.train_s };
      };
    }
    const epochs = Number(options.epochs);
    command.push("train", files.train, files.dev, files.test, "--epochs", String(epochs), "--seed", String(seed));
    if (vectorFile) command.push("--vectors", vectorFile);
    if (plan.corpus === "weibo") command.push("--no-chars"); // its tokens are characters already
    return async () => {
      const { output, seconds } = await run(command);
      const figures = JSON.parse(output.trimEnd().split("\n").at(-1) as string);
      const epochsNotRun = (figures.epochs_s / epochs) * (PEER_EPOCHS - epochs);
      return { devF1: figures.dev_f1, testF1: figures.test_f1, seconds: seconds - figures.testing_s + epochsNotRun };
    };
  }
}

function parseResult(line: string, place: string): Result {
  try {
    return JSON.parse(line);
  } catch {
    throw new Error(`${place}: this line is not JSON; delete it`);
  }
}
