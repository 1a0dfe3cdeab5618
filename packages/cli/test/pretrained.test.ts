// Finding a transformer in a folder or on the hub.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { findPretrained } from "../src/pretrained/find.js";
import { type Answer, CHECKPOINT, sendHalf, startHub } from "./hub.js";

const places = vi.hoisted(() => ({ root: "", cache: "" }));
vi.mock("env-paths", () => ({ default: () => places }));

beforeEach(() => {
  places.root = fs.mkdtempSync(join(tmpdir(), "backtag-hub-"));
  places.cache = join(places.root, "cache");
  vi.stubEnv("HF_TOKEN", "");
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(places.root, { recursive: true });
});

const NAME = "owner/tiny";
const WEIGHTS = "model.safetensors";
const original = (file: string) => fs.readFileSync(join(CHECKPOINT, file));
const inCache = (file = "") => join(places.cache, "owner--tiny", file);
const cachedWeights = () => fs.readdirSync(inCache()).filter((file) => file.startsWith(WEIGHTS));
const fingerprintOf = async (name: string) => (await findPretrained(name)).fingerprint;

async function useHub(answers?: Record<string, Answer>) {
  const hub = await startHub(answers);
  vi.stubEnv("HF_ENDPOINT", `${hub.endpoint}/`);
  return hub;
}

describe("a download", () => {
  test.each([{}, { "tokenizer_config.json": null }])("is reported, and is made only once: %j", async (answers) => {
    const hub = await useHub(answers);
    const onDownload = vi.fn();
    const { fingerprint } = await findPretrained(NAME, { onDownload });
    const size = original(WEIGHTS).length;
    expect(onDownload).toHaveBeenLastCalledWith({ file: WEIGHTS, folder: inCache(), bytes: size, size });
    hub.requests.length = 0;
    expect([await fingerprintOf(NAME), await fingerprintOf(CHECKPOINT)]).toEqual([fingerprint, fingerprint]);
    expect(hub.requests).toEqual([]);
  });

  test.each<[string, Answer]>([
    ["the connection breaks", (response, bytes) => sendHalf(response, bytes, () => response.destroy())],
    ["the server has only a part", (response, bytes) => response.end(bytes.subarray(0, -4))],
    ["a login page comes in its place", "<!doctype html><title>Sign in</title>"],
  ])("leaves nothing if %s, and the next one succeeds", async (_, answer) => {
    const hub = await useHub();
    for (const file of ["tokenizer.json", WEIGHTS]) {
      hub.answers[file] = answer;
      await expect(findPretrained(NAME)).rejects.toThrow(new RegExp(`^owner/tiny: .*${file}.* cut short.*try again$`));
      expect(fs.readdirSync(inCache()).filter((name) => name.startsWith(file))).toEqual([]);
      delete hub.answers[file];
    }
    expect(await fingerprintOf(NAME)).toBe(await fingerprintOf(CHECKPOINT));
  });

  test("is stopped by a signal, and leaves nothing", async () => {
    await useHub({ [WEIGHTS]: sendHalf });
    const stop = new AbortController();
    const onDownload = ({ file }: { file: string }) => file === WEIGHTS && stop.abort(new Error("enough"));
    await expect(findPretrained(NAME, { signal: stop.signal, onDownload })).rejects.toThrow(/^enough$/);
    expect(cachedWeights()).toEqual([]);
  });

  test("can be overtaken by another, whose file it then leaves alone", async () => {
    let finish: (() => void) | undefined;
    const hub = await useHub({
      [WEIGHTS](response, bytes) {
        sendHalf(response, bytes);
        finish = () => response.end(bytes.subarray(bytes.length >> 1));
      },
    });
    const slow = fingerprintOf(NAME);
    await vi.waitUntil(() => finish && cachedWeights().length === 1, 60_000);
    delete hub.answers[WEIGHTS];
    const quick = await fingerprintOf(NAME);
    const { ino } = fs.statSync(inCache(WEIGHTS));
    finish?.();
    expect([quick, await slow]).toEqual(Array(2).fill(await fingerprintOf(CHECKPOINT)));
    expect([cachedWeights(), fs.statSync(inCache(WEIGHTS)).ino]).toEqual([[WEIGHTS], ino]);
  });

  test("replaces a damaged file in the cache, and clears up after a killed process", async () => {
    await useHub();
    const fingerprint = await fingerprintOf(NAME);
    fs.truncateSync(inCache(WEIGHTS), original(WEIGHTS).length - 4);
    fs.writeFileSync(inCache(`${WEIGHTS}.old.partial`), "");
    fs.utimesSync(inCache(`${WEIGHTS}.old.partial`), 0, 0);
    expect(await fingerprintOf(NAME)).toBe(fingerprint);
    expect(cachedWeights()).toEqual([WEIGHTS]);
  });

  test("sends the token to the endpoint, and not to where it redirects", async () => {
    const storage = await startHub();
    const location = `${storage.endpoint}/${NAME}/resolve/main/${WEIGHTS}`;
    const hub = await useHub({ [WEIGHTS]: (response) => response.writeHead(302, { location }).end() });
    vi.stubEnv("HF_TOKEN", "made-up");
    await findPretrained(NAME);
    expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer made-up"]));
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

describe("one message", () => {
  const withoutTensor = original(WEIGHTS).toString("latin1").replace("0.output.dense.bias", "0.output.dense.bia_");
  const faults: [string, Record<string, string | Buffer | null>, RegExp][] = [
    ["another architecture", { "config.json": '{"model_type": "gpt2"}' }, /gpt2/],
    ["a missing tensor", { [WEIGHTS]: Buffer.from(withoutTensor, "latin1") }, /0\.output\.dense\.bias/],
    ["pickled weights", { [WEIGHTS]: null, "pytorch_model.bin": "" }, /only pickled weights.*save_pretrained/],
    ["pickled weights alone", { [WEIGHTS]: null, "tokenizer.json": null, "pytorch_model.bin": "" }, /only pickled/],
    ["shards", { [WEIGHTS]: null, "model.safetensors.index.json": "{}" }, /in shards/],
    ["no weights", { [WEIGHTS]: null }, /it has no model.safetensors;/],
    ["no tokenizer", { "tokenizer.json": null }, /it has no tokenizer.json/],
    ["a pointer of Git LFS", { [WEIGHTS]: "oid sha256:00\nsize 331055963\n" }, /cut short/],
  ];

  test.each(faults)("names %s, in a folder and on the hub", async (_, changes, message) => {
    await useHub(changes);
    const folder = join(places.root, "folder");
    fs.cpSync(CHECKPOINT, folder, { recursive: true });
    for (const [file, contents] of Object.entries(changes)) {
      if (contents === null) fs.rmSync(join(folder, file));
      else fs.writeFileSync(join(folder, file), contents);
    }
    for (const name of [folder, NAME]) {
      const error = await findPretrained(name).catch((error) => error);
      expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
      expect(error.message.slice(0, name.length)).toBe(name);
    }
  });

  test("comes before the weights are asked for", async () => {
    const hub = await useHub();
    await expect(findPretrained(NAME, { layers: 99 })).rejects.toThrow("99 cannot be kept");
    expect(hub.requests.map(({ url }) => url)).toEqual(["/owner/tiny/resolve/main/config.json"]);
  });

  test("names a misspelt model, a failing hub, no network and a wrong endpoint, and nothing is written", async () => {
    const hub = await useHub({ "config.json": (response) => response.writeHead(503).end() });
    await expect(findPretrained("owner/tyny")).rejects.toThrow(/^owner\/tyny: .* no such model; check the spelling/);
    await expect(findPretrained(NAME)).rejects.toThrow("status 503");
    hub.stop();
    await expect(findPretrained(NAME)).rejects.toThrow(`${hub.endpoint} cannot be reached`);
    vi.stubEnv("HF_ENDPOINT", "a mirror");
    await expect(findPretrained(NAME)).rejects.toThrow("HF_ENDPOINT must be an address");
    expect(fs.readdirSync(places.root)).toEqual([]);
  });

  test("refuses what is neither a folder nor a name, without a request", async () => {
    const hub = await useHub();
    const names = ["", "./absent", "../absent", "absent/..x", "a/b/c", "a\\..\\b", "owner--tiny", "a/%2e%2e", "a/b?c"];
    for (const name of names) await expect(findPretrained(name)).rejects.toThrow("there is no folder");
    await expect(findPretrained(join(CHECKPOINT, WEIGHTS))).rejects.toThrow("it is a file; give the folder");
    await expect(findPretrained(places.root)).rejects.toThrow("the folder has no config.json");
    expect([hub.requests, fs.readdirSync(places.root)]).toEqual([[], []]);
  });

  test("names a cache that cannot be written", async () => {
    await useHub();
    fs.writeFileSync(places.cache, "");
    await expect(findPretrained(NAME)).rejects.toThrow(`config.json cannot be written to ${inCache()}`);
  });
});
