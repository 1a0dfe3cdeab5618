// Loads the WebAssembly kernels, which the build compiles from assembly/, and deflates to keep a page small.
import { inflateSync } from "fflate/browser";
import { currentBackend } from "./backend.js";

/** The kernels' own constants and buffers lie below this. */
export const FIRST_BYTE = 16_384;
const PAGE_BYTES = 65_536;
const MOST_PAGES = 65_536;

/** A `WebAssembly.Memory` or, where there is no such thing, a bare buffer. */
export type Memory = { buffer: ArrayBufferLike };

/** It never grows: that would take it from under its arrays, and V8 would slow every typed array from then on. */
export function makeMemory(bytes: number, shared: boolean = false): Memory {
  const pages = Math.ceil(bytes / PAGE_BYTES);
  if (currentBackend() !== "simd" || !globalThis.WebAssembly?.Memory || pages > MOST_PAGES) {
    return { buffer: new (shared ? SharedArrayBuffer : ArrayBuffer)(pages * PAGE_BYTES) };
  }
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
  } catch (cause) {
    throw new Error(
      "there is no room for the kernels' WebAssembly memory, for which Node reserves 10 GB of addresses. " +
        "Under a limit such as ulimit -v, set NODE_OPTIONS=--disable-wasm-trap-handler (Node 20.15 or later), or raise the limit",
      { cause },
    );
  }
}

const modules = new Map<string, WebAssembly.Module | null>();

/** One of the modules in binary.generated.ts, at work in this memory, or null if it cannot be had. */
export function instantiate<Exports>(base64: string, memory: Memory): Exports | null {
  try {
    if (!modules.has(base64)) {
      const bytes = inflateSync(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
      modules.set(base64, null).set(base64, new WebAssembly.Module(bytes));
    }
    const module = modules.get(base64);
    return module ? (new WebAssembly.Instance(module, { env: { memory } } as never).exports as Exports) : null;
  } catch {
    // No SIMD, no WebAssembly at all, or a page whose security policy forbids it.
    return null;
  }
}
