#!/usr/bin/env node
// Starts the command from the bytecode that the build made, since compiling would take longer than tagging a sentence.
import { createRequire } from "node:module";

// Importing Node's modules would load all their lazy parts too.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync } = require("node:fs") as typeof import("node:fs");
const { Script } = require("node:vm") as typeof import("node:vm");

const source = new URL("./command/main.script", import.meta.url);
// Bytecode fits only the Node that made it. Any other compiles the source as usual.
const bytecode = new URL(`./command/${process.version}-${process.platform}-${process.arch}.bytecode`, import.meta.url);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
new Script(readFileSync(source, "utf8"), { filename: source.href, cachedData }).runInThisContext()(
  require,
  source.href,
);
