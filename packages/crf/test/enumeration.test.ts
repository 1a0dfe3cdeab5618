// Every quantity against a list of all paths, on random ragged batches.
import { grad, noGrad, Random, sum, tensor, withBackend } from "@backtag/autograd";
import { Crf, type Label, Memm } from "@backtag/crf";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  agrees,
  allPaths,
  countMoves,
  crfScore,
  crfWith,
  expectation,
  expectClose,
  KINDS,
  type Listed,
  legalPaths,
  logZOf,
  memmScore,
  padded,
  paddedEdges,
  range,
  table,
  total,
} from "./helpers.js";

const settings = fc.record({
  seed: fc.nat(),
  tags: fc.constantFrom(1, 2, 3, 3, 4, 4),
  lengths: fc.array(fc.constantFrom(0, 1, 2, 3, 4), { minLength: 1, maxLength: 4 }),
  extraPadding: fc.constantFrom(0, 0, 1),
  scale: fc.constantFrom("small", "small", "ties", "thousands"),
  forbidden: fc.constantFrom(0, 0.15, 0.3),
  pins: fc.boolean(),
  dtype: fc.constantFrom("float64", "float32"),
  backend: fc.constantFrom("plain", "typescript", "simd"),
});

type Settings = typeof settings extends fc.Arbitrary<infer Value> ? Value : never;

const SOURCES = ["its own transitions", "a given table", "a table for each edge"] as const;

function build(chosen: Settings, Kind: typeof Crf, source: (typeof SOURCES)[number]) {
  const { seed, tags, lengths, extraPadding, scale, forbidden, pins, dtype } = chosen;
  const random = new Random(seed);
  const size = { small: 3, ties: 1, thousands: 3000 }[scale];
  const finite = () => (scale === "ties" ? random.int(2) : Math.fround(size * (2 * random.next() - 1)));
  const score = () => (random.next() < forbidden / 3 ? -Infinity : finite());
  const permit = () => range(tags).map(() => random.next() >= forbidden);

  // A move is forbidden either by a rule or by its own score.
  const own = { transitions: table(tags, tags, score), start: range(tags).map(score), end: range(tags).map(score) };
  const allowed = { transitions: range(tags).map(permit), start: permit(), end: permit() };
  const ruled = (row: number[], permitted: boolean[]) => row.map((value, i) => (permitted[i] ? value : -Infinity));
  const ruledTable = (rows: number[][]) => rows.map((row, from) => ruled(row, allowed.transitions[from]));
  const shared = source === "a given table" ? table(tags, tags, score) : own.transitions;
  const hasEdges = source === "a table for each edge";
  const edges = lengths.map((length) => range(length - 1).map(() => (hasEdges ? table(tags, tags, score) : shared)));
  const scores = edges.map((tables) => ({
    transitions: [],
    edges: tables.map(ruledTable),
    start: ruled(own.start, allowed.start),
    end: ruled(own.end, allowed.end),
  }));
  const sentences = lengths.map((length) => table(length, tags, score));
  const time = Math.max(...lengths) + extraPadding;
  const emissions = padded(sentences, time, tags, dtype);
  emissions.requiresGrad = true;
  const given = hasEdges ? paddedEdges(edges, time, tags, dtype) : tensor(shared, { dtype });
  given.requiresGrad = true;
  const transitions = source === "its own transitions" ? undefined : given;

  const scoreOf = (i: number, path: number[]) => (Kind === Crf ? crfScore : memmScore)(scores[i], sentences[i], path);
  const legal = sentences.map((rows, i) => legalPaths(scores[i], rows, Kind === Crf ? crfScore : memmScore));
  const somePaths = () => legal.map((paths) => paths[random.int(paths.length)]?.path ?? []);
  const blur = (tag: number): Label => [tag, null, [tag], [random.int(tags), tag]][random.int(4)];
  const pinned = pins ? somePaths().map((path) => path.map(blur)) : undefined;
  const kept = legal.map((paths, i) => paths.filter(({ path }) => agrees(path, pinned?.[i] ?? [])));
  const crf = crfWith(own, { allowed, dtype }, Kind);
  // float32 rounds each result once: the work itself is float64.
  const shareError = dtype === "float64" ? 1e-9 : 2e-6;
  const tolerance = { shares: shareError, scores: shareError * size * 10 };
  return {
    crf,
    emissions,
    lengths,
    time,
    tags,
    dtype,
    random,
    legal,
    kept,
    pinned,
    transitions,
    hasEdges,
    options: { pinned, transitions },
    inputs: [emissions, transitions ?? crf.transitions, crf.start, crf.end],
    somePaths,
    blur,
    scoreOf,
    tolerance,
  };
}

const CASES = KINDS.flatMap(([name, Kind]) => SOURCES.map((source) => [name, source, Kind] as const));

describe.each(CASES)("%s with %s", (_, source, Kind) => {
  function property(title: string, check: (batch: ReturnType<typeof build>) => void, solvable = true) {
    test(title, () => {
      const holds = fc.property(settings, (chosen) => {
        const batch = build(chosen, Kind, source);
        fc.pre(batch.legal.every((paths) => paths.length > 0) === solvable);
        withBackend(chosen.backend, () => check(batch));
      });
      fc.assert(holds, { seed: 1, numRuns: solvable ? 150 : 30 });
    });
  }

  property("the score of any path, legal or not", (batch) => {
    const { crf, emissions, lengths, transitions, tags, random, scoreOf, tolerance } = batch;
    const paths = lengths.map((length) => range(length).map(() => random.int(tags)));
    expectClose(
      crf.score(emissions, paths, lengths, { transitions }),
      paths.map((path, i) => scoreOf(i, path)),
      tolerance.scores,
    );
  });

  property("log Z", ({ crf, emissions, lengths, options, kept, dtype, tolerance }) => {
    const logZ = crf.logPartition(emissions, lengths, options);
    expect(logZ.dtype).toBe(dtype);
    expectClose(logZ, kept.map(logZOf), tolerance.scores);
  });

  property("the best score", ({ crf, emissions, lengths, options, kept, tolerance }) => {
    const best = kept.map((paths) => Math.max(...paths.map(({ score }) => score)));
    expectClose(crf.bestScore(emissions, lengths, options), best, tolerance.scores);
  });

  property(
    "token marginals, with and without a graph",
    ({ crf, emissions, lengths, options, kept, time, tags, tolerance }) => {
      const expected = kept.map((paths) =>
        table(time, tags, (t, tag) => expectation(paths, (path) => path[t] === tag)),
      );
      const ask = () => crf.marginals(emissions, lengths, options);
      expectClose(ask(), expected, tolerance.shares);
      expectClose(noGrad(ask), expected, tolerance.shares);
      expect(noGrad(ask).requiresGrad).toBe(false);
      expect([emissions, ...crf.parameters()].map((x) => x.grad)).toEqual([null, null, null, null]);
    },
  );

  property("pair marginals", ({ crf, emissions, lengths, options, kept, time, tags, tolerance }) => {
    const pairsAt = (paths: Listed[], t: number) =>
      table(tags, tags, (from, to) => expectation(paths, (path) => path[t] === from && path[t + 1] === to));
    const expected = kept.map((paths) => range(Math.max(time - 1, 0)).map((t) => pairsAt(paths, t)));
    expectClose(crf.pairMarginals(emissions, lengths, options), expected, tolerance.shares);
  });

  property("entropy", ({ crf, emissions, lengths, options, kept, tolerance }) => {
    const expected = kept.map((paths) => logZOf(paths) - expectation(paths, (_, score) => score));
    const entropy = crf.entropy(emissions, lengths, options);
    expectClose(entropy, expected, tolerance.scores);
    expectClose(
      noGrad(() => crf.entropy(emissions, lengths, options)),
      expected,
      tolerance.scores,
    );
  });

  property("the best path and the n best", ({ crf, emissions, lengths, options, kept, random, scoreOf, tolerance }) => {
    const n = [1, 2, 5, 300][random.int(4)];
    const best = crf.decode(emissions, lengths, options);
    crf.nBest(emissions, lengths, { n, ...options }).forEach((ranked, i) => {
      const top = kept[i]
        .map(({ score }) => score)
        .sort((a, b) => b - a)
        .slice(0, n);
      const logZ = logZOf(kept[i]);
      expectClose(
        ranked.map(({ score }) => score),
        top,
        tolerance.scores,
      );
      expectClose(
        ranked.map(({ path }) => scoreOf(i, path)),
        top,
        tolerance.scores,
      );
      expectClose(
        ranked.map(({ probability }) => probability),
        top.map((score) => Math.exp(score - logZ)),
        tolerance.shares,
      );
      expect(new Set(ranked.map(({ path }) => path.join())).size).toBe(top.length);
      expect(ranked.every(({ path }) => path.length === lengths[i] && agrees(path, options.pinned?.[i] ?? []))).toBe(
        true,
      );
      expect(best[i]).toEqual({ path: ranked[0].path, score: ranked[0].score });
    });
  });

  property(
    "the probability of a run of tags",
    ({ crf, emissions, lengths, options, kept, tags, random, blur, tolerance }) => {
      const spans = lengths.map((length) =>
        range(length).map((start) => ({
          start,
          tags: range(1 + random.int(length - start)).map(() => blur(random.int(tags))),
        })),
      );
      const expected = spans.map((list, i) =>
        list.map((span) => expectation(kept[i], (path) => agrees(path, span.tags, span.start))),
      );
      expectClose(crf.spanProbabilities(emissions, lengths, { spans, ...options }), expected, tolerance.shares);
    },
  );

  property("samples are legal", ({ crf, emissions, lengths, options, kept, random }) => {
    crf.sample(emissions, lengths, { n: 5, random, ...options }).forEach((samples, i) => {
      const legal = new Set(kept[i].map(({ path }) => path.join()));
      expect(samples.map((path) => legal.has(path.join()))).toEqual([true, true, true, true, true]);
    });
  });

  property("enumerate and forward-backward", ({ crf, emissions, lengths, options, kept, tags, tolerance }) => {
    const listed = crf.enumerate(emissions, lengths, options);
    const classic = crf.forwardBackward(emissions, lengths, options);
    kept.forEach((paths, i) => {
      const logZ = logZOf(paths);
      expectClose([listed[i].logZ, classic[i].logZ], [logZ, logZ], tolerance.scores);
      expect(listed[i].paths.map(({ path }) => path.join())).toEqual(paths.map(({ path }) => path.join()));
      expectClose(
        listed[i].paths.map(({ probability }) => probability),
        paths.map(({ score }) => Math.exp(score - logZ)),
        tolerance.shares,
      );
      expectClose(
        classic[i].marginals,
        table(lengths[i], tags, (t, tag) => expectation(paths, (path) => path[t] === tag)),
        tolerance.shares,
      );
    });
  });

  property("the loss, with full or partial labels and costs", (batch) => {
    const { crf, emissions, lengths, transitions, inputs, legal, time, tags, random, tolerance } = batch;
    const gold = batch.pinned ?? batch.somePaths();
    const cost = random.int(2) ? table(tags, tags, (from, to) => (from === to ? 0 : 3 * random.next())) : undefined;
    const costAt = (label: Label, tag: number) =>
      cost && label !== null ? Math.min(...[label].flat().map((one) => cost[one][tag])) : 0;
    const rivals = legal.map((paths, i) =>
      paths.map(({ path, score }) => ({ path, score: score + total(path.map((tag, t) => costAt(gold[i][t], tag))) })),
    );
    const golden = legal.map((paths, i) => paths.filter(({ path }) => agrees(path, gold[i])));
    const losses = lengths.map((_, i) => logZOf(rivals[i]) - logZOf(golden[i]));
    const loss = (reduction?: "none" | "mean") => crf.loss(emissions, gold, lengths, { cost, reduction, transitions });
    expectClose(loss("none"), losses, tolerance.scores);
    expectClose(loss("mean"), total(losses) / lengths.length, tolerance.scores);
    expectClose(loss(), total(losses), 3 * tolerance.scores);

    const gradients = grad(loss(), inputs);
    expect(gradients.every(({ data }) => data.every(Number.isFinite))).toBe(true);
    if (Kind === Memm) return; // its expectations are taken step by step, and gradcheck covers them

    const excess = (i: number, f: (path: number[]) => number | boolean) =>
      expectation(rivals[i], f) - expectation(golden[i], f);
    const overBatch = (f: (path: number[]) => number | boolean) => total(lengths.map((_, i) => excess(i, f)));
    const ofEdge = (i: number, t: number) =>
      table(tags, tags, (from, to) => excess(i, (path) => path[t] === from && path[t + 1] === to));
    const expected = [
      lengths.map((_, i) => table(time, tags, (t, tag) => excess(i, (path) => path[t] === tag))),
      batch.hasEdges
        ? lengths.map((_, i) => range(time - 1).map((t) => ofEdge(i, t)))
        : table(tags, tags, (from, to) => overBatch((path) => countMoves(path, from, to))),
      range(tags).map((tag) => overBatch((path) => path[0] === tag)),
      range(tags).map((tag) => overBatch((path) => path.at(-1) === tag)),
    ];
    expectClose(
      gradients.map((gradient) => gradient.toArray()),
      expected,
      tolerance.shares,
    );
  });

  property("no gradient of a marginal or an entropy is NaN", ({ crf, emissions, lengths, options, inputs }) => {
    for (const ask of [crf.marginals, crf.pairMarginals, crf.entropy]) {
      const gradients = grad(sum(ask.call(crf, emissions, lengths, options)), inputs);
      expect(gradients.every(({ data }) => data.every(Number.isFinite))).toBe(true);
    }
  });

  property(
    "every question names the sentence that has no legal path",
    ({ crf, emissions, lengths, transitions, legal }) => {
      const message = `sentence ${legal.findIndex((paths) => paths.length === 0)} has no legal path`;
      const { logPartition, marginals, pairMarginals, entropy, decode, sample, enumerate, forwardBackward } = crf;
      for (const ask of [logPartition, marginals, pairMarginals, entropy, decode, sample, enumerate, forwardBackward]) {
        expect(() => ask.call(crf, emissions, lengths, { transitions }), ask.name).toThrow(message);
      }
      expect(() => crf.nBest(emissions, lengths, { n: 2, transitions })).toThrow(message);
      expect(() => crf.spanProbabilities(emissions, lengths, { spans: lengths.map(() => []), transitions })).toThrow(
        message,
      );
      expect(() =>
        crf.loss(
          emissions,
          lengths.map((length) => range(length).map(() => null)),
          lengths,
          { transitions },
        ),
      ).toThrow(message);
    },
    false,
  );
});

describe.each(KINDS)("%s", (_, Kind) => {
  test.each([false, true])(
    "samples come as often as their probability says, and a seed repeats them (edge scores: %s)",
    (hasEdges) => {
      const random = new Random(5);
      const draw = () => 2 * random.next() - 1;
      const scores = { transitions: table(3, 3, draw), start: [0.5, -Infinity, 0], end: [0, 1, -1] };
      scores.transitions[0][2] = -Infinity;
      const sentences = [table(3, 3, draw), table(1, 3, draw)];
      const edges = hasEdges ? [range(2).map(() => table(3, 3, draw)), []] : undefined;
      const transitions = edges && paddedEdges(edges, 3, 3);
      const n = 10_000;
      const sample = (count: number, seed: number) =>
        crfWith(scores, {}, Kind).sample(padded(sentences, 3, 3), [3, 1], {
          n: count,
          random: new Random(seed),
          transitions,
        });
      sample(n, 1).forEach((samples, i) => {
        const paths = legalPaths({ ...scores, edges: edges?.[i] }, sentences[i], Kind === Crf ? crfScore : memmScore);
        for (const path of allPaths(sentences[i].length, 3)) {
          const share = expectation(paths, (other) => agrees(other, path));
          const count = samples.filter((other) => other.every((tag, t) => tag === path[t])).length;
          expect(Math.abs(count - n * share)).toBeLessThanOrEqual(4 * Math.sqrt(n * share * (1 - share)));
        }
      });
      expect(sample(20, 2)).toEqual(sample(20, 2));
      expect(sample(20, 2)).not.toEqual(sample(20, 3));
    },
  );

  test("a batch of no sentences gives empty answers", () => {
    const crf = new Kind({ tags: ["a", "b"] });
    for (const time of [0, 3]) {
      const emissions = padded([], time, 2);
      expect(crf.loss(emissions, [], [], { reduction: "mean" }).item()).toBe(0);
      expect(crf.marginals(emissions).shape).toEqual([0, time, 2]);
      expect(crf.pairMarginals(emissions).shape).toEqual([0, Math.max(time - 1, 0), 2, 2]);
      expect(crf.entropy(emissions).shape).toEqual([0]);
      expect([crf.decode(emissions), crf.sample(emissions), crf.enumerate(emissions)]).toEqual([[], [], []]);
    }
  });
});

describe.each([
  { scheme: "bio", tags: ["O", "B-A", "I-A", "B-A-B", "I-A-B"], entity: /B(\d)(I\1)*/g },
  { scheme: "bioes", tags: ["O", "B-A", "I-A", "E-A", "S-A", "B-A-B", "E-A-B"], entity: /S(\d)|B(\d)(I\2)*E\2/g },
] as const)("the $scheme scheme", ({ scheme, tags, entity }) => {
  // A path is spelled with two characters a tag, and is legal if it is made of nothing but entities and O.
  const types = ["A", "A-B", "absent"];
  const spelled = (path: number[]) =>
    path.map((tag) => `${tags[tag][0]}${tag ? types.indexOf(tags[tag].slice(2)) : "-"}`).join("");
  const isLegal = (path: number[]) => spelled(path).replace(entity, "O-").replaceAll("O-", "") === "";

  test.each([1, 2, 4])(
    "allows exactly the well-formed paths of %i tokens, and knows each entity's probability",
    (length) => {
      const random = new Random(length);
      const draw = () => 2 * random.next();
      const scores = { transitions: table(tags.length, tags.length, draw), start: tags.map(draw), end: tags.map(draw) };
      const rows = table(length, tags.length, draw);
      const paths = legalPaths(scores, rows).filter(({ path }) => isLegal(path));
      const crf = crfWith(scores, { tags, scheme });
      const emissions = padded([rows], length + 1, tags.length);
      expect(crf.enumerate(emissions, [length])[0].paths.map(({ path }) => path)).toEqual(
        paths.map(({ path }) => path),
      );

      const spans = types.flatMap((type) =>
        range(length).flatMap((start) => range(length - start).map((more) => ({ type, start, end: start + more + 1 }))),
      );
      const expected = spans.map(({ type, start, end }) =>
        expectation(paths, (path) =>
          [...spelled(path).matchAll(entity)].some(
            ({ 0: text, index }) =>
              index === 2 * start && text.length === 2 * (end - start) && types[Number(text[1])] === type,
          ),
        ),
      );
      expectClose(crf.spanProbabilities(emissions, [length], { spans: [spans] }), [expected], 1e-12);
    },
  );
});
