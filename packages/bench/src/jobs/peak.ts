// Loaded before another program with `node --import`, it ends that program's output with its peak memory.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { peakMegabytes } from "../report.js";

if (isMainThread) process.on("exit", () => writeSync(1, `${JSON.stringify({ peakMegabytes: peakMegabytes() })}\n`));
