// Which epoch is kept, with dev scores that the test chooses.
import { expect, test, vi } from "vitest";
import type { TrainOptions } from "../src/index.js";
import { chooseBlend } from "../src/training/tune.js";
import { encoded, UNSEEN, watch } from "./tiny.js";

vi.mock("../src/training/tune.js", { spy: true });

function runWith(scores: number[], options: TrainOptions) {
  const left = [...scores];
  const blend = { mix: 0.75, entityBias: 0, temperature: 1 };
  vi.mocked(chooseBlend).mockImplementation(() => ({ blend, f1: left.shift() as number }));
  return watch({ dev: UNSEEN, ...options });
}

test.each([0, 1])(
  "the earlier of two best epochs is kept, straight or resumed, with averaging %i",
  async (averaging) => {
    const options = { epochs: 4, averaging };
    const straight = await runWith([0, 60, 60, 40], options);
    expect(straight.history.map(({ bestEpoch }) => bestEpoch)).toEqual([1, 2, 2, 2]);
    expect(new Set(straight.snapshots.map(encoded)).size).toBe(4);
    expect(encoded(straight.tagger.save())).toBe(encoded(straight.snapshots[1]));

    const resumed = await runWith([60, 40], { ...options, resume: straight.checkpoints[2] });
    expect(encoded(resumed.tagger.save())).toBe(encoded(straight.snapshots[1]));
    expect(encoded(resumed.snapshots[1])).toBe(encoded(straight.snapshots[3]));
  },
);

test("if every score is 0, training does not stop early and a trained model is still kept", async () => {
  const { tagger, snapshots } = await runWith([0, 0, 0, 0], { epochs: 4, patience: 1 });
  expect(snapshots).toHaveLength(4);
  expect(snapshots.map(encoded)).toContain(encoded(tagger.save()));
});

test("patience counts from the best epoch, across a resume too", async () => {
  const options = { epochs: 9, patience: 2 };
  const straight = await runWith([10, 5, 20, 20, 15, 99], options);
  expect(straight.history.map(({ bestEpoch }) => bestEpoch)).toEqual([1, 1, 3, 3, 3]);
  const resumed = await runWith([15, 99], { ...options, resume: straight.checkpoints[4] });
  expect(resumed.history.map(({ epoch }) => epoch)).toEqual([5]);
});
