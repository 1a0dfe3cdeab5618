import { createHash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { start, TRIPS } from "./harness.js";

async function ask(port: number, method: string, path: string, given: object, body = "") {
  const headers = { "content-type": "application/json", ...given };
  const [response] = await once(request({ host: "127.0.0.1", port, method, path, headers }).end(body), "response");
  return response.resume();
}

test("the page comes with a policy that allows its own script alone", async () => {
  const { address } = await start(TRIPS);
  expect(address.address).toBe("127.0.0.1");
  const policy = (await ask(address.port, "GET", "/", {})).headers["content-security-policy"];
  expect(policy).toContain(`script-src 'sha256-${createHash("sha256").update("go()").digest("base64")}';`);
  expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
});

test("other sites' requests, large ones and malformed ones change nothing", async () => {
  const { address, call } = await start(TRIPS);
  const { port } = address;
  const add = async (headers: object, body = '{"name":"X"}') =>
    (await ask(port, "POST", "/api/addType", headers, body)).statusCode;
  for (const host of ["example.test", `127.0.0.1.example.test:${port}`]) {
    expect(await add({ host, origin: `http://${host}` })).toBe(403);
    expect((await ask(port, "GET", "/", { host })).statusCode).toBe(403);
  }
  for (const origin of ["http://example.test", "null", `http://127.0.0.1:${port + 1}`]) {
    expect(await add({ origin })).toBe(403);
  }
  expect(await add({ "content-type": "text/plain" })).toBe(400);
  expect(await add({}, `{"name":"X"${" ".repeat(1e6)}}`)).toBe(413);
  for (const body of ["", "{", "null", "[]", '{"name":1}']) expect(await add({}, body)).toBe(400);
  expect((await ask(port, "GET", "/api/undo", {})).statusCode).toBe(404);
  expect((await call("accepted")).status).toBe(404);
  expect((await call("state")).types).toEqual([]);
  expect(await add({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
});

test("marks that train could not read are refused", async () => {
  const server = await start([{ text: "😀 Oslo" }]);
  const item = await server.next();
  const mark = (start: unknown, end: unknown, type: unknown = "X") => ({ type, start, end });
  const wrong = [[mark(0, 1)], [mark(2, 3)], [mark(3, 8)], [mark(5, 4)], [mark("3", 7)], [mark(3, 7, null)]];
  for (const marks of [...wrong, [mark(3, 6), mark(5, 7)]]) expect((await server.answer(item, marks)).status).toBe(400);
  expect((await server.answer({ ...item, id: "other" })).status).toBe(400);
  expect(server.content()).toBe("");
  expect((await server.answer(item, [mark(2, 7)])).saved.marks).toEqual([mark(3, 7)]);
});
