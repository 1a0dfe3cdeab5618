// The page's lessons on overflow and cross-entropy, and its questions about the backward pass.
import { describe, expect, test } from "vitest";
import worked from "../examples/data/three-words.json" with { type: "json" };
import { enumerate, gradientOf, logSumExp, type Scores, total, transpose } from "./explorer/enumerate.js";
import { expectNumbers, isSkipped, named, numbers, press, useChromium } from "./explorer/page.js";

const THREE: Scores = { emissions: worked.emissions, transitions: worked.transitions, start: [0, 0], end: [0, 0] };
const GOLD = [1, 1, 0];
const linkTo = ({ emissions, transitions }: Scores) =>
  `#three.emissions=${emissions.flat().join("_")}&three.transitions=${transitions.flat().join("_")}`;

/** Log Z after each word of the three words repeated, by a sum that is rescaled at every word. */
function logZs(length: number, shift: number) {
  let [marginals, logZ] = [[1, 0], 0];
  return Array.from({ length }, (_, t) => {
    const arriving = (to: number) =>
      total(marginals.map((p, from) => p * Math.exp(t ? THREE.transitions[from][to] : 0)));
    const next = THREE.emissions[t % 3].map((score, to) => Math.exp(score) * arriving(to));
    marginals = next.map((weight) => weight / total(next));
    logZ += Math.log(total(next)) + shift;
    return logZ;
  });
}

describe.skipIf(isSkipped)("the page's lessons", () => {
  const open = useChromium();

  test("the plain sum overflows and underflows where logsumexp does not, and only right digits are shown", async () => {
    const figure = (await open()).locator("#overflow");
    const [plain, stable, told] = [
      named(figure, "its log"),
      named(figure, "log Z by logsumexp"),
      figure.locator(".told"),
    ];
    await press(figure, "Short and small");
    await expectNumbers(plain, enumerate(THREE).logZ);
    await expectNumbers(stable, enumerate(THREE).logZ);
    for (const [name, length, shift, failure, shown] of [
      ["Large scores", 3, 250, "Overflow", "∞"],
      ["Very negative scores", 3, -500, "Underflow", "−∞"],
      ["A long sentence", 500, 0, "Overflow", "∞"],
      ["Long and negative", 500, -5, "Underflow", "−∞"],
    ] as const) {
      await press(figure, name);
      const right = logZs(length, shift);
      await expectNumbers(stable, right[length - 1], 6);
      expect(await plain.locator("dd").textContent()).toBe(shown);
      expect(await told.textContent()).toContain(`${failure} at word`);
      const word = 1 + right.findIndex((logZ) => [0, Infinity].includes(Math.exp(logZ)));
      expect(Math.abs((await numbers(told))[0] - word)).toBeLessThanOrEqual(1);
    }
    await press(figure, "A long sentence");
    await figure.getByLabel("float32").check();
    await expectNumbers(told, 1 + logZs(500, 0).findIndex((logZ) => Math.fround(Math.exp(logZ)) === Infinity));
    await figure.getByRole("slider", { name: "Length" }).press("Home");
    await expectNumbers(plain, logSumExp(THREE.emissions[0]), 5);
    await figure.getByRole("slider", { name: "Added" }).fill("3");
    expect(await told.textContent()).toContain("Underflow begins at word 1");

    const [length, added] = ["Length", "Added"].map((name) => figure.getByRole("slider", { name }));
    const shown = async (name: string) => (await named(figure, name).locator("dd").innerText()).replaceAll("−", "-");
    const rounded = (value: number, like: string) => value.toPrecision(like.replace(/^[-0.]*|\.|e.*/g, "").length);
    for (const [lengthStop, words, addedStop, shift] of [
      [12, 1000, 0, -1000],
      [12, 1000, 18, 1000],
      [11, 500, 9, 0],
      [0, 1, 3, -100],
      [2, 3, 9, 0],
    ]) {
      await length.fill(String(lengthStop));
      await added.fill(String(addedStop));
      const logZ = logZs(words, shift)[words - 1];
      for (const [name, right] of Object.entries({
        "log Z by logsumexp": logZ,
        "its log": logZ,
        "plain sum, Z": Math.exp(logZ),
      })) {
        const text = await shown(name);
        if (!/^(-?∞|0)$/.test(text)) expect(text, `${name} of ${words} words`).toBe(rounded(right, text));
      }
    }
    expect(await shown("log Z by logsumexp")).toBe("6.268");
  });

  test("one button sets the transitions to 0, where the gradient is softmax minus gold, and puts them back after a reload", async () => {
    const scores = {
      ...THREE,
      emissions: THREE.emissions.with(2, [-1, 0.5]),
      transitions: [
        [1, 2],
        [-3, 0.5],
      ],
    };
    const page = await open(linkTo(scores));
    const figure = page.locator("#cross-entropy");
    const softmax = scores.emissions.map((row) => row.map((score) => Math.exp(score - logSumExp(row))));
    const difference = transpose(softmax.map((row, t) => row.map((p, tag) => p - Number(tag === GOLD[t]))));
    const crossEntropy = -total(softmax.map((row, t) => Math.log(row[GOLD[t]])));
    await press(figure, "Set the transitions to 0");
    for (const name of ["softmax − gold", "gradient of emissions"])
      await expectNumbers(named(figure, name), difference);
    await expectNumbers(figure.locator(".readouts"), [crossEntropy, crossEntropy]);
    await page.locator('[data-key="emissions"]').click();
    await expectNumbers(named(page.locator("#graph-steps"), "softmax of each word"), transpose(softmax));
    expect(await page.locator("#graph-steps .told").textContent()).toContain("cross-entropies");
    await page.waitForURL(/three\.transitions=0_0_0_0/);
    await page.reload();
    await press(figure, "Put the transitions back");
    await expectNumbers(named(figure, "softmax − gold"), difference);
    await expectNumbers(named(figure, "gradient of emissions"), transpose(gradientOf(scores, GOLD).emissions));
  });

  test.each([
    ["the worked example", THREE, "Negative"],
    [
      "another example",
      {
        ...THREE,
        emissions: [
          [0.3, 2],
          [-1, 0.4],
          [3, 0],
        ],
        transitions: [
          [0, 1],
          [0.5, 3],
        ],
      },
      "Positive",
    ],
  ])("the questions about %s hide their answers, and are answered by keyboard", async (_, scores, sign) => {
    const page = await open(linkTo(scores));
    const figure = page.locator("#graph-steps");
    const { marginals, pairs } = enumerate(scores);
    const { transitions, emissions } = gradientOf(scores, GOLD);
    const answers = new Map([
      ["previous 3", marginals[2][0]],
      ["scores 3", pairs[1][1][0]],
      ["previous 2", marginals[1][1]],
      ["transitions", transitions[1][1]],
      ["emissions", emissions[1][1]],
    ]);
    for (const [name, answer] of answers) {
      while ((await figure.locator(".question").count()) === 0)
        await figure.getByText("Next", { exact: true }).press("Enter");
      const onScreen = await numbers(page.locator("#graph-steps, #nudge, #cross-entropy"));
      expect(onScreen, name).not.toContainEqual(expect.closeTo(answer, 9));
      if (name === "transitions") await figure.getByRole("button", { name: sign }).press("Space");
      else {
        await figure.getByLabel("Your guess").fill(answer.toFixed(2));
        await page.keyboard.press("Enter");
      }
      expect(await figure.locator(".card.current").getAttribute("data-key")).toBe(name);
      expect(await figure.locator(".predictions:focus").count()).toBe(1);
      expect(await figure.locator(".outcome").textContent()).toMatch(/^Right: [^{]+$/);
      await expectNumbers(figure.locator(".outcome b"), answer);
    }
  });

  test("a question tells near from wrong, waits for a number, and can be skipped or turned off", async () => {
    const page = await open();
    const figure = page.locator("#graph-steps");
    const [outcome, question] = [figure.locator(".outcome"), figure.locator(".question")];
    const guess = async (text: string) => {
      await figure.locator('[data-key="log Z"]').click();
      await figure.getByLabel("Your guess").fill(text);
      await press(figure, "Check");
      return outcome.textContent();
    };
    expect(await guess("dunno")).toBe("");
    expect(await question.getByRole("alert").textContent()).toContain("Type a number");
    expect(await guess("0,8")).toMatch(/^Close/);
    expect(await guess("−0.87")).toMatch(/^Not quite/);
    await press(figure, "Skip");
    expect(await outcome.innerText()).toMatch(/^The box splits/);
    await page.getByLabel("emissions: Other, Ada").fill("2");
    expect(await outcome.textContent()).toBe("");
    await figure.locator('[data-key="transitions"]').click();
    await page.locator("#nudge").getByRole("button", { name: "Stop asking, and show it" }).press("Enter");
    expect(await page.locator("#nudge :focus").count()).toBe(1);
    expect([await question.count(), await page.locator("#nudge table").count()]).toEqual([0, 2]);
  });

  test("a guess is judged on Next too, is never right with the wrong sign, and is quoted as it was typed", async () => {
    // Person at "Lovelace" is nearly certain, so the gradient of its emission is −0.003.
    const scores = { ...THREE, emissions: THREE.emissions.with(1, [0, 6.1]) };
    expect(gradientOf(scores, GOLD).emissions[1][1]).toBeCloseTo(-0.003, 3);
    const figure = (await open(linkTo(scores))).locator("#graph-steps");
    for (const [guess, verdict] of [
      ["-0.003", "Right: you said -0.003."],
      ["+0.005", "Not quite: you said +0.005."],
      ["-0.012", "Close: you said -0.012."],
      ["1e30", "Not quite: you said 1e30."],
      ["-0.00000000003", "Close: you said -0.00000000003."],
      ["dunno", "“dunno” is not a number."],
    ]) {
      await figure.locator('[data-key="transitions"]').click();
      await figure.getByLabel("Your guess").fill(guess);
      await press(figure, "Next");
      expect(await figure.locator(".outcome b").first().textContent()).toBe(`${verdict} `);
    }
  });

  test("on a laptop or a phone, whoever presses Next sees all five questions, and the stepper with them", async () => {
    const page = await open();
    const figure = page.locator("#graph-steps");
    const next = figure.getByRole("button", { name: "Next" });
    for (const [width, height] of [
      [1280, 720],
      [320, 568],
    ]) {
      await page.setViewportSize({ width, height });
      await figure.locator('[data-key="loss"]').click();
      await next.evaluate((button) => button.scrollIntoView({ block: "end" }));
      let seen = 0;
      while ((await next.getAttribute("aria-disabled")) !== "true") {
        await next.click();
        if ((await figure.locator(".question").count()) === 0) continue;
        seen++;
        for (const part of [next, figure.locator(".question")]) {
          const box = (await part.boundingBox()) ?? expect.fail();
          expect([box.y > 44, box.y + box.height <= height], `question ${seen} at ${width}`).toEqual([true, true]);
        }
      }
      expect(seen).toBe(5);
    }
  });

  test("the backward pass is told with its three rules, and with the example's own words and tags", async () => {
    const page = await open();
    const figure = page.locator("#graph-steps");
    for (const [rule, cards] of Object.entries({
      copies: ["log Z", "gold score", "obs 1"],
      splits: ["previous 3", "scores 3", "scores 2"],
      collects: ["previous 2", "previous 1", "obs 3", "obs 2", "transitions", "emissions"],
    })) {
      for (const card of cards) {
        await figure.locator(`[data-key="${card}"]`).click();
        expect(await figure.locator(".told").textContent(), card).toContain(rule);
      }
    }
    expect(await page.locator(".tree td:has(.star)").textContent()).toBe("PPO: 5★");
  });

  test("figures 2 and 7 agree on a tie, and learning outlasts a change of words but not of scores", async () => {
    const page = await open();
    await page.getByLabel("emissions: B-Person, Ada").fill("0.9");
    await press(page, "Best path");
    const best = await page.locator("#path-probabilities .ranking button").first().textContent();
    expect(await named(page.locator("#path-probabilities"), "its rank").textContent()).toContain("(one of 2 tied)");
    expect(await named(page.locator("#descent"), "best path").locator("dd").textContent()).toBe(
      `${best} (one of 2 tied)`,
    );

    const figure = page.locator("#descent");
    await press(figure, "Take a step");
    const learnt = await numbers(figure);
    await page.getByLabel("Words").fill("Alan Turing left Bletchley early");
    expect(await numbers(figure)).toEqual(learnt);
    expect(await figure.locator(".words").textContent()).toContain("Turing");
    await page.getByLabel("emissions: O, Alan").fill("1");
    await expectNumbers(named(figure, "steps"), 0);
    expect(await figure.locator(".legend .dashed").textContent()).toContain("before the edit");
  });
});
