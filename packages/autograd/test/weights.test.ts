import { type Dtype, Linear, loadWeights, Module, saveWeights, type Tensor, tensor, zeros } from "@backtag/autograd";
import { readSafetensors } from "@backtag/autograd/internal";
import { expect, test } from "vitest";
import { bytesIn, numbersIn } from "./helpers.js";
import pytorch from "./oracles/pytorch.json" with { type: "json" };

class Holder extends Module {
  constructor(parts: Record<string, Tensor | Module>) {
    super();
    for (const [name, part] of Object.entries(parts)) this.register(name, part, { frozen: true });
  }
}

const numbersOf = (module: Module) => [...module.stateDict()].map(([name, { data }]) => [name, [...data]]);
const pair = () => new Holder({ a: tensor([1, 2]), b: tensor([3, 4]) });
const good = saveWeights(new Holder({ a: tensor([5, 6]), b: tensor([7, 8]) }));
const edited = (from: string, to: string) =>
  Buffer.from(Buffer.from(good).toString("latin1").replace(from, to), "latin1");

test.each<Dtype>(["float32", "float64"])("%s weights come back exactly, frozen and forbidden ones too", (dtype) => {
  const make = (values: number[]) =>
    new Holder({
      layer: new Linear({ inFeatures: 3, outFeatures: 2, dtype }),
      rules: tensor(values, { dtype }),
      größe: tensor(values[2], { dtype }),
      empty: zeros([0, 2]),
    });
  const [saved, loaded] = [make([-Infinity, NaN, 0.1, -0]), make([1, 2, 3, 4])];
  loadWeights(loaded, saveWeights(saved));
  expect(numbersOf(loaded)).toEqual(numbersOf(saved));
});

test.each(pytorch.halves)("PyTorch's $type is read into the module's own precision", ({ file, values }) => {
  const w = zeros([9]);
  loadWeights(new Holder({ w }), bytesIn(file));
  expect(w.data).toEqual(Float32Array.from(numbersIn(values)));
});

test("the bytes may be an ArrayBuffer, or lie anywhere in a larger one", () => {
  for (const bytes of [good.slice().buffer, Uint8Array.of(9, ...good, 9).subarray(1, -1)]) {
    const module = pair();
    loadWeights(module, bytes);
    expect(saveWeights(module)).toEqual(good);
  }
});

test("a tied weight is saved under each name, and read from either", () => {
  const shared = tensor([0, 0]);
  const tied = new Holder({ a: shared, b: shared });
  expect([...readSafetensors(saveWeights(tied)).tensors.keys()]).toEqual(["a", "b"]);
  for (const [i, name] of ["a", "b"].entries()) {
    loadWeights(tied, saveWeights(new Holder({ [name]: tensor([i, 9]) })));
    expect(shared.toArray()).toEqual([i, 9]);
  }
});

test("rename gives the module's names, and may not give one twice", () => {
  const module = pair();
  const bytes = saveWeights(new Holder({ a_old: tensor([5, 6]), b: tensor([7, 8]) }));
  loadWeights(module, bytes, { rename: (name) => name.replace("_old", "") });
  expect(saveWeights(module)).toEqual(good);
  const one = new Holder({ a: zeros([2]) });
  expect(() => loadWeights(one, bytes, { rename: () => "a" })).toThrow('two tensors the name "a"');
});

test.each([
  ["it is empty", new Uint8Array()],
  ["not in the safetensors format", Buffer.from("PK\x03\x04 what torch.save writes")],
  ["cut short, within its header", good.subarray(0, 30)],
  ['cut short, within "b"', good.subarray(0, -1)],
  ["2 stray bytes", Uint8Array.of(...good, 13, 10)],
  ["its header is damaged", edited('"a":', '"a";')],
  ['"a" is of type "I32"', edited("F32", "I32")],
  ['the entry of "a" is damaged', edited("[2]", "[3]")],
  ["its tensors overlap", edited("[8,16]", "[4,12]")],
  ['"b" is missing', saveWeights(new Holder({ a: zeros([2]) }))],
  ['no place for the tensor "c"', edited('"b"', '"c"')],
  ['"b" has shape [3], not [2]', saveWeights(new Holder({ a: zeros([2]), b: zeros([3]) }))],
])("a file that does not fit changes nothing: %s", (message, bytes) => {
  const module = pair();
  expect(() => loadWeights(module, bytes)).toThrow(message);
  expect(numbersOf(module)).toEqual(numbersOf(pair()));
});

test("a file is refused wherever it is cut", () => {
  for (let end = 0; end < good.length; end++) {
    expect(() => loadWeights(pair(), good.subarray(0, end))).toThrow("loadWeights cannot use this file");
  }
});

test("a path in place of bytes, or a state dict in place of a module, is told what to pass", () => {
  expect(() => loadWeights(pair(), "model.safetensors" as never)).toThrow("readFileSync(path)");
  expect(() => saveWeights(pair().stateDict() as never)).toThrow("takes a Module");
});
