// Drives the built page from file:// in Chromium, and compares what it shows with a listing of every path.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import worked from "../examples/data/three-words.json" with { type: "json" };
import {
  enumerate,
  gradientOf,
  logSumExp,
  memmScoreOf,
  type Scores,
  scoreOf,
  total,
  transpose,
} from "./explorer/enumerate.js";
import {
  backtag,
  COMMAND,
  expectNumbers,
  folder,
  follow,
  isSkipped,
  MARKUP,
  named,
  numbers,
  PAGE,
  press,
  useChromium,
} from "./explorer/page.js";

const THREE: Scores = { emissions: worked.emissions, transitions: worked.transitions, start: [0, 0], end: [0, 0] };
const THREE_GOLD = worked.gold.map((tag) => worked.tags.indexOf(tag));
const FIVE_GOLD = [0, 1, 4, 2, 4];

/** The five-word scores, as the inputs of figure 2 have them. */
async function fiveScores(page: Page): Promise<Scores> {
  const [byTag, [start, ...moves]] = await page
    .locator("#path-probabilities .editor tbody")
    .evaluateAll((tables) =>
      tables.map((table) =>
        [...table.children].map((row) => [...row.querySelectorAll("input")].map((input) => Number(input.value))),
      ),
    );
  const transitions = moves.map((row) => row.slice(0, 5));
  return { emissions: transpose(byTag), transitions, start, end: moves.map((row) => row[5]) };
}

describe.skipIf(isSkipped)("the page in Chromium", () => {
  const open = useChromium();

  test("part 1: a path's score, probability and rank follow clicks and typing", async () => {
    const page = await open();
    const figure = page.locator("#path-probabilities");
    const expectPath = async (path: number[]) => {
      const scores = await fiveScores(page);
      const { logZ, ranked } = enumerate(scores);
      const score = scoreOf(scores, path);
      const terms = await numbers(page.locator(".sum"));
      expect(terms).toHaveLength(12);
      expect([terms.pop(), total(terms)]).toEqual([expect.closeTo(score, 9), expect.closeTo(score, 9)]);
      const [shown, shownLogZ, probability, rank, count] = await numbers(figure.locator(".readouts"));
      expect([shown, shownLogZ, probability].map((x) => x.toFixed(8))).toEqual(
        [score, logZ, Math.exp(score - logZ)].map((x) => x.toFixed(8)),
      );
      expect(ranked[rank - 1].score).toBeCloseTo(score, 9);
      expect(count).toBe(3125);
    };
    await expectPath(FIVE_GOLD);
    await page.getByRole("radio", { name: "joined: I-Organization" }).click();
    await expectPath([0, 1, 3, 2, 4]);

    await page.getByLabel("emissions: O, Ada").fill("-3.25");
    await page.getByLabel("column: START, B-Person").fill("2");
    await page.getByLabel("column: O, END").fill("-1");
    await expectPath([0, 1, 3, 2, 4]);
    await press(page, "Best path");
    await expectPath(enumerate(await fiveScores(page)).ranked[0].path);
  });

  test("part 2: each number of the forward algorithm is the sum of the paths that it marks", async () => {
    const page = await open();
    const figure = page.locator("#forward-steps");
    const working = figure.locator(".working");
    const expectCells = async (name: string, t: number, endings: number[][]) => {
      const { paths } = enumerate({ ...THREE, emissions: THREE.emissions.slice(0, t + 1) });
      const groups = endings.map((ending) =>
        paths.filter(({ path }) => path.join("").endsWith(ending.join(""))).map(({ score }) => score),
      );
      await expectNumbers(named(working, name), groups.map(logSumExp));
      for (const [i, group] of groups.entries()) {
        await named(working, name).getByRole("button").nth(i).click();
        await expectNumbers(figure.locator(".tree .picked"), group);
        await expectNumbers(figure.locator(".check"), logSumExp(group));
      }
      await press(figure, "Next");
    };
    await expectCells("previous", 0, [[0], [1]]);
    for (const t of [1, 2]) {
      await expectCells(
        "scores",
        t,
        [0, 1].flatMap((from) => [0, 1].map((to) => [from, to])),
      );
      await expectCells("previous", t, [[0], [1]]);
    }
    const { paths, logZ } = enumerate(THREE);
    await expectNumbers(
      figure.locator(".tree .picked"),
      paths.map(({ score }) => score),
    );
    await expectNumbers(named(working, "log Z"), logZ);
    const [first, ...rest] = THREE.emissions;
    const everyMove = (obs: number[]) => THREE.transitions.flatMap((row) => row.map((move, to) => move + obs[to]));
    await expectNumbers(page.locator("#wrong-total"), total([first, ...rest.map(everyMove)].map(logSumExp)));
  });

  test("part 3: the gradients appear in turn, and are the marginals, and then marginal minus gold", async () => {
    const page = await open();
    await page.getByLabel("emissions: Person, joined").fill("-0.7");
    const scores = { ...THREE, emissions: THREE.emissions.with(2, THREE.emissions[2].with(1, -0.7)) };
    const { marginals, pairs, logZ } = enumerate(scores);
    const gradient = gradientOf(scores, THREE_GOLD);
    const figure = page.locator("#graph-steps");
    const card = (name: string, half: string) => figure.locator(`[data-key="${name}"] .${half}`);
    await expectNumbers(card("loss", "value"), logZ - scoreOf(scores, THREE_GOLD));

    const expected = new Map<string, number | number[] | number[][]>([
      ["loss", 1],
      ["log Z", 1],
      ["gold score", -1],
      ["transitions", gradient.transitions],
      ["emissions", transpose(gradient.emissions)],
    ]);
    for (const t of [0, 1, 2]) expected.set(`previous ${t + 1}`, marginals[t]).set(`obs ${t + 1}`, marginals[t]);
    for (const t of [0, 1]) expected.set(`scores ${t + 2}`, pairs[t]);
    while (expected.size > 0) {
      expect(await figure.locator(".gradient:not(:has(data))").count()).toBe(expected.size);
      await press(figure, "Next");
      const name = (await figure.locator(".card.current").getAttribute("data-key")) as string;
      const values = expected.get(name) ?? expect.fail(`${name} was not expected`);
      await expectNumbers(card(name, "gradient"), values);
      await expectNumbers(figure.locator(".working table").last(), values);
      if (/^(previous|scores)/.test(name)) await expectNumbers(figure.locator(".told"), [values].flat(2)[0]);
      expected.delete(name);
    }
    await expectNumbers(named(figure, "marginals"), transpose(marginals));
    await expectNumbers(named(figure, "gradients on the trellis"), marginals);

    await figure.getByRole("slider").press("Home");
    await expectNumbers(card("log Z", "value"), []);
    await expectNumbers(figure.locator(".gradient"), []);
    for (let step = 0; step < 10; step++) await press(figure, "Next");
    await expectNumbers(card("log Z", "value"), logZ);
    const beta = page.locator("#beta");
    await expectNumbers(named(beta, "from the gradients"), await numbers(named(beta, "by the β recurrence")));
  });

  test("part 3: logsumexp splits by softmax, and a small nudge agrees with every gradient", async () => {
    const page = await open();
    await page.getByRole("slider", { name: "c", exact: true }).fill("3");
    const softmax = [2, 1, 3].map((x) => Math.exp(x - logSumExp([2, 1, 3])));
    await expectNumbers(page.locator(".splitting"), softmax);

    const figure = page.locator("#nudge");
    const nudged = {
      ...THREE,
      emissions: THREE.emissions.with(0, THREE.emissions[0].with(0, THREE.emissions[0][0] + 2)),
    };
    await expectNumbers(named(figure, "change ÷ nudge"), (enumerate(nudged).logZ - enumerate(THREE).logZ) / 2);
    await figure.getByRole("slider").press("Home");
    const { emissions, transitions } = gradientOf(THREE, THREE_GOLD);
    for (const [i, slope] of [transpose(emissions), transitions].flat(2).entries()) {
      await figure.getByRole("button").nth(i).click();
      await expectNumbers(named(figure, "gradient, by backpropagation"), slope);
      await expectNumbers(named(figure, "change ÷ nudge"), slope, 4);
    }
  });

  test("part 4: gradient steps raise the gold probability as enumeration says they should", async () => {
    const page = await open();
    const figure = page.locator("#descent");
    let scores = await fiveScores(page);
    const descend = (row: number[], slopes: number[]) => row.map((score, i) => score - 0.2 * slopes[i]);
    for (let step = 0; step < 3; step++) {
      const { logZ, marginals } = enumerate(scores);
      const { emissions, transitions, start, end } = gradientOf(scores, FIVE_GOLD);
      await expectNumbers(named(figure, "gold probability"), Math.exp(scoreOf(scores, FIVE_GOLD) - logZ));
      await expectNumbers(named(figure, "marginals"), marginals);
      await expectNumbers(named(figure, "gradient of emissions"), transpose(emissions));
      const moves = [start, ...transitions.map((row, from) => [...row, end[from]])];
      await expectNumbers(named(figure, "gradient of transitions"), moves);
      await press(figure, "Take a step");
      scores = {
        emissions: scores.emissions.map((row, t) => descend(row, emissions[t])),
        transitions: scores.transitions.map((row, from) => descend(row, transitions[from])),
        start: descend(scores.start, start),
        end: descend(scores.end, end),
      };
    }
    await press(figure, "Take 30 steps");
    await named(figure, "steps").getByText("33").waitFor();
    expect((await numbers(named(figure, "gold probability")))[0]).toBeGreaterThan(0.8);
  });

  test("part 4: max is Viterbi, frozen is cross-entropy, the rules remove paths, and the MEMM has label bias", async () => {
    const page = await open();
    const figure = page.locator("#descent");
    const scores = await fiveScores(page);
    const gold = scoreOf(scores, FIVE_GOLD);
    const [loss, marginals] = [named(figure, "loss"), named(figure, "marginals")];

    await figure.getByLabel("max (Viterbi)").check();
    const [best] = enumerate(scores).ranked;
    await expectNumbers(loss, best.score - gold);
    await expectNumbers(
      marginals,
      best.path.map((tag) => scores.start.map((_, k) => Number(k === tag))),
    );

    await figure.getByLabel("MEMM", { exact: true }).check();
    await expectNumbers(loss, -memmScoreOf(scores, FIVE_GOLD));
    await expectNumbers(marginals, enumerate(scores, memmScoreOf).marginals);

    await figure.getByLabel("logsumexp (CRF)").check();
    await figure.getByLabel("Freeze transitions").check();
    const crossEntropy = total(scores.emissions.map((row, t) => logSumExp(row) - row[FIVE_GOLD[t]]));
    await expectNumbers(loss, crossEntropy);
    await press(figure, "Take a step");
    await expectNumbers(figure.locator(".told"), await numbers(loss));

    await figure.getByLabel("Freeze transitions").uncheck();
    await figure.getByLabel("BIO rules").check();
    const isLegal = (path: number[]) => path.every((tag, t) => tag % 2 === 0 || [tag - 1, tag].includes(path[t - 1]));
    const legal = enumerate(scores, (_, path) => (isLegal(path) ? scoreOf(scores, path) : -Infinity));
    await expectNumbers(loss, legal.logZ - gold);
    await expectNumbers(marginals, legal.marginals);
    await expectNumbers(figure.locator(".told"), legal.paths.length);

    await page.getByRole("radio", { name: "Ada: I-Person" }).click();
    await press(page, "Make mine the gold path");
    expect(await figure.getByRole("alert").textContent()).toContain("I-Person may not begin a sentence");
    await press(figure, "Take a step");

    const bias = page.locator("#label-bias");
    await bias.getByRole("slider").fill("8");
    const [memm, crf] = await numbers(bias.locator(".readouts"));
    expect(memm).toBeCloseTo(0.2, 2);
    expect(crf).toBeGreaterThan(0.95);
  });

  test("the address holds the edits, through the parts' links too, and words stay text", async () => {
    const page = await open();
    await page.getByLabel("emissions: O, Ada").fill("4.5");
    await page.getByLabel("Words").fill(`${MARKUP} a&b=c 100% 北京 #`);
    await page.getByLabel("transitions: from Person, to Other").fill("-2");
    await page.waitForURL(/three\.transitions/);
    await page.getByRole("link", { name: "Backward" }).click();
    const copy = await open(new URL(page.url()).hash);
    for (const id of ["#paths", "#forward", "#backward"]) {
      expect(await copy.locator(id).textContent()).toBe(await page.locator(id).textContent());
    }
    expect((await fiveScores(copy)).emissions[0][4]).toBe(4.5);
    expect(await copy.locator("#path-score .words span").allTextContents()).toEqual([
      MARKUP,
      "a&b=c",
      "100%",
      "北京",
      "#",
    ]);
    expect(await copy.locator("img").count()).toBe(0);
  });

  test("a bad address or score gets a message and changes nothing, and the largest scores give no NaN", async () => {
    const page = await open("#five.gold=0_1_2_3_9&three.emissions=%E0%A4%A&five.start=1e999_0_0_0_0&__proto__=1");
    expect(await page.locator("#link-problem").textContent()).toContain("five.gold, five.start, three.emissions");
    const original = await (await open()).locator("#paths, #forward").allTextContents();
    expect(await page.locator("#paths, #forward").allTextContents()).toEqual(original);
    for (const edit of ["five.end=____", "five.words=one", "five.gold=0_1_1.5_0_0", "three.transitions=1_2_3_NaN"]) {
      await page.evaluate((hash) => location.assign(`#${hash}`), edit);
      await page.locator("#link-problem", { hasText: `(${edit.split("=")[0]})` }).waitFor();
      expect(await page.locator("#paths, #forward").allTextContents()).toEqual(original);
    }
    const input = page.getByLabel("emissions: O, Ada");
    await input.fill("1e300");
    await page.getByText("Keep a score between").waitFor();
    await input.blur();
    expect(await input.inputValue()).toBe("0.2");

    await follow(page, "three.emissions=99_-99_99_-99_-99_99&three.transitions=99_99_-99_-99&five.end=99_0_0_0_-99");
    expect(await page.getByLabel("emissions: Other, Ada").inputValue()).toBe("99");
    expect(await page.locator("main").innerHTML()).not.toContain("NaN");
  });

  test("what is half typed stays in its field until the example changes, and Undo restores the example", async () => {
    const page = await open();
    const figure = page.locator("#path-probabilities");
    const [words, score] = [page.getByLabel("Words"), page.getByLabel("emissions: O, Ada")];
    const original = await fiveScores(page);
    await score.clear();
    await score.pressSequentially("-1.05");
    expect((await fiveScores(page)).emissions[0][4]).toBe(-1.05);
    await words.fill("too few");
    await words.blur();
    await figure.getByText("Give 5 words").waitFor();
    expect(await words.inputValue()).toBe("too few");
    await press(figure, "Undo my edits");
    expect(await words.inputValue()).toBe("Ada Lovelace joined Acme today");
    expect(await figure.getByText("Give 5 words").count()).toBe(0);
    expect(await fiveScores(page)).toEqual(original);
  });

  test("it works by keyboard, and the focus survives each redrawing", async () => {
    const page = await open();
    const focused = () => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);
    const keys = async (...names: string[]) => {
      for (const name of names) await page.keyboard.press(name);
    };
    await keys("Tab", "Enter", "Tab", "ArrowDown", "ArrowDown", "Tab", "ArrowUp");
    expect(await focused()).toBe("Lovelace: B-Person");
    await expectNumbers(page.locator(".sum .total"), scoreOf(await fiveScores(page), [2, 0, 4, 2, 4]));
    await page.getByLabel("emissions: O, Ada").press("ArrowUp");
    expect((await fiveScores(page)).emissions[0][4]).toBe(0.3);

    await page.locator('[data-key="log Z"]').focus();
    await keys("Enter", "Tab", "Space");
    expect(await page.locator("#graph-steps .told").textContent()).toMatch(/^Backward: loss/);
    await keys("Tab", "Tab", "Enter", "Enter");
    expect(await focused()).toBe("Next");
    expect(await page.locator("#graph-steps .told").textContent()).toMatch(/^Backward: previous at “joined”/);
  });

  test("every step fits a phone and uses the guide's words, and the page follows the reader's light or dark", async () => {
    const page = await open("", { viewport: { width: 340, height: 700 }, colorScheme: "dark", hasTouch: true });
    for (const summary of await page.locator("summary").all()) await summary.tap();
    for (const slider of await page.getByRole("slider", { name: "Step" }).all()) {
      for (let step = 0; step <= Number(await slider.getAttribute("max")); step++) {
        await slider.fill(String(step));
        expect(await page.evaluate(() => document.documentElement.scrollWidth), `step ${step}`).toBe(340);
        const said = (await page.locator("#forward-steps, #graph-steps").allInnerTexts()).join();
        expect(said, "an unfilled sentence").not.toContain("{");
        expect(said, "words that the guide does not use").not.toMatch(/hands out|passes|copied|\b(word|tag) \d/);
      }
    }
    const paper = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await paper()).toBeLessThan(50);
    await press(page, "Switch between light and dark");
    expect(await paper()).toBeGreaterThan(200);
  });
});

describe("backtag explore", () => {
  test("--out writes the page, and refuses a place that cannot be written", () => {
    expect(backtag(["explore", "--out", "page.html"]).status).toBe(0);
    expect(readFileSync(join(folder, "page.html")).equals(readFileSync(PAGE))).toBe(true);
    const before = readdirSync(folder);
    for (const flags of [
      ["--out", "no/such.html"],
      ["--out", "."],
      ["--port", "70000"],
      ["--out", "a", "--port", "1"],
    ]) {
      const { status, stderr } = backtag(["explore", ...flags]);
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*\n$/)]);
    }
    expect(readdirSync(folder)).toEqual(before);
  });

  test("it serves the page and nothing else on loopback, and says when its port is taken", async () => {
    const server = spawn(process.execPath, [COMMAND, "explore"], { cwd: folder });
    try {
      const said = await Promise.race([once(server.stdout, "data"), once(server, "close")]);
      const address = new URL(String(said).trim());
      expect(address.hostname).toBe("127.0.0.1");
      const response = await fetch(address);
      expect(response.headers.get("content-type")).toContain("text/html");
      expect(await response.text()).toBe(readFileSync(PAGE, "utf8"));
      expect((await fetch(new URL("/backtag.js", address))).status).toBe(404);
      expect(backtag(["explore", "--port", address.port]).stderr).toContain("it is in use");
    } finally {
      server.kill();
    }
  });
});
