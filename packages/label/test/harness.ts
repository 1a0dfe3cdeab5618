// A server on a scratch folder, with a model that trains in moments on the same thread.
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Name, parseCorpus } from "@backtag/toolkit";
import { expect, onTestFinished, vi } from "vitest";
import { type Item, Learner, type PoolRecord, Session, Store, serve, TypeList } from "../src/index.js";

const PEOPLE = ["Ada", "Bo Li", "Cyril", "Dora", "Emil Berg", "Fay", "Gus", "Hana"];
const PLACES = ["Oslo", "New York", "Lima", "Kyiv", "Cape Town", "Rome", "Bern", "Graz", "Pune", "Nice"];
export const TRIPS = PEOPLE.flatMap((person) => PLACES.map((place) => ({ text: `${person} flew to ${place} today` })));

export function goldOf(text: string) {
  const at = text.indexOf(" flew to ");
  return [
    { type: "PER", start: 0, end: at },
    { type: "LOC", start: at + 9, end: text.length - 6 },
  ];
}

export function newFile() {
  const folder = mkdtempSync(join(tmpdir(), "backtag-label-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "labels.jsonl");
}

export async function start(pool: PoolRecord[], { out = newFile(), names = [] as Name[] } = {}) {
  const replace = vi.fn((path: string, content: string) => {
    writeFileSync(`${path}.tmp`, content);
    renameSync(`${path}.tmp`, path);
  });
  const disk = { replace, parse: JSON.parse, stringify: JSON.stringify, warn: vi.fn() };
  const learner = new Learner({ model: "feature-crf", epochs: 4 });
  const model = { path: "model", command: "backtag tag model", write: vi.fn() };
  const [store, types] = [new Store(out, disk), new TypeList(`${out}.types`, disk)];
  const session = new Session({ pool, store, types, learner, model, names });
  const server = await serve(session, "<script>go()</script>", 0);
  onTestFinished(() => void server.close().closeAllConnections());
  const address = server.address() as AddressInfo;
  const call = async (name: string, request: object = {}) => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
    const response = await fetch(`http://127.0.0.1:${address.port}/api/${name}`, options);
    return { status: response.status, ...(await response.json()) };
  };
  const answer = ({ id, revision }: Item, marks: object[] = [], verdict = "accept") =>
    call("answer", { id, revision, verdict, marks });
  const next = async (): Promise<Item> => (await call("next")).item;
  const trained = () => vi.waitUntil(() => !session.state().training.isRunning, { timeout: 60_000, interval: 2 });
  return {
    ...{ out, disk, learner, model, address, call, answer, next, trained },
    content: () => readFileSync(out, "utf8"),
    /** The entities that `train` would read. */
    entities: () =>
      parseCorpus(readFileSync(out), { file: out }).sentences.map(({ text = "", offsets = [], spans }) =>
        spans.map(({ type, start, end }) => `${type} ${text.slice(offsets[start][0], offsets[end - 1][1])}`),
      ),
    /** Answers some of `TRIPS` rightly, and gives them as they were shown. */
    async label(count: number) {
      const items: Item[] = [];
      while (items.length < count) {
        const item = await next();
        items.push(item);
        expect((await answer(item, goldOf(item.text))).status).toBe(200);
        await trained();
      }
      return items;
    },
  };
}
