import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { InputError } from "@backtag/corpus";
import { note, print } from "../io/output.js";
import { prepareOutputs, writeAtomically } from "../io/saving.js";

const LOOPBACK = "127.0.0.1";

/** `backtag explore [--out FILE.html] [--port N]` */
export async function run({ out, port = 0 }: { out?: string; port?: number }): Promise<void> {
  // The build puts this module in dist/command/, and the page in dist/.
  const page = readFileSync(new URL("../explorer.html", import.meta.url));
  if (out === undefined) return serve(page, port);
  prepareOutputs([[out, "page"]], []);
  writeAtomically(out, page);
  print(`Wrote ${out}. Open it in a browser; it needs no network.`);
}

async function serve(page: Buffer, port: number): Promise<void> {
  const server = createServer((request, response) => {
    if (request.url?.split("?")[0] !== "/") response.writeHead(404).end("Not found. The page is at /.\n");
    else response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
  });
  await once(server.listen(port, LOOPBACK), "listening").catch(({ code, message }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? "it is in use" : code === "EACCES" ? "permission denied" : message;
    throw new InputError(`cannot serve on port ${port}: ${cause}. Without --port, a free one is chosen`);
  });
  print(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`);
  note("Open that address in a browser. Ctrl-C stops the server.");
}
