// What the page does with a reader's slips, a damaged link and a small screen.
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { follow, isSkipped, named, numbers, press, useChromium } from "./explorer/page.js";

const SCORE = "emissions: O, Ada";
const ZEROS = (count: number) => Array(count).fill(0).join("_");
/** As the first release wrote it. */
const LINK =
  "five.words=a%26amp%3Bb+100%25+%E5%8C%97%E4%BA%AC+c%2Bd+%26five.end%3D1&five.gold=2_3_4_0_4&three.transitions=1_-2_0.25_3";

const shown = (page: Page) => page.locator("#path-score, #path-probabilities, #forward-steps").allTextContents();
const complaint = async (page: Page) => (await page.locator("#link-problem").textContent()) as string;

describe.skipIf(isSkipped)("slips on the page", () => {
  const open = useChromium();

  test("dragging across a score selects it, and the wheel over one just typed scrolls the page", async () => {
    const page = await open();
    const score = page.getByLabel(SCORE);
    await score.scrollIntoViewIfNeeded();
    const { x, y, width, height } = (await score.boundingBox()) ?? expect.fail();
    await page.mouse.move(x + 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width - 2, y + height / 2, { steps: 4 });
    await page.mouse.up();
    const state = (input: HTMLInputElement) => [input.value, input.selectionStart, input.selectionEnd];
    expect(await score.evaluate(state)).toEqual(["0.2", 0, 3]);

    await score.fill("3");
    await score.hover();
    const before = await page.evaluate(() => scrollY);
    await page.mouse.wheel(0, 120);
    await expect.poll(() => page.evaluate(() => scrollY), { timeout: 20_000 }).toBeGreaterThan(before);
    expect(await score.inputValue()).toBe("3");
  });

  test("a typed score is the number meant, or the old one with a warning that stays", async () => {
    const page = await open();
    const score = page.getByLabel(SCORE);
    const type = async (text: string) => {
      await score.selectText();
      await page.keyboard.type(text);
      await page.keyboard.press("Tab");
      return [
        await score.inputValue(),
        await page.locator("#path-probabilities .editor .problem").first().textContent(),
      ];
    };
    for (const [text, meant] of [
      ["1,5", "1.5"],
      ["−2", "-2"],
      ["–.5", "-0.5"],
      ["１２", "12"],
      [" +7 ", "7"],
    ]) {
      expect(await type(text)).toEqual([meant, ""]);
    }
    const before = await page.locator("#path-score").textContent();
    for (const text of ["150", "-100", "1.2.3", "1,000", "2x", "0x10", "1e3", "-", "1 5"]) {
      expect(await type(text)).toEqual(["7", expect.stringContaining(`“${text}” was not used`)]);
      expect(await page.locator("#path-score").textContent()).toBe(before);
    }
  });

  test("on a phone or a laptop a warning moves nothing, so a click beside it acts", async () => {
    const page = await open();
    const figure = page.locator("#forward-steps");
    const next = figure.getByRole("button", { name: "Next" });
    const place = () => next.evaluate((button) => button.getBoundingClientRect().top + scrollY);
    for (const width of [320, 1280]) {
      await page.setViewportSize({ width, height: 900 });
      await press(figure, "Undo my edits");
      await figure.getByLabel("emissions: Other, Ada").fill("9");
      await figure.getByRole("slider").fill("0");
      const before = await place();
      for (const [i, text] of ["150", "-", "a very long mistake"].entries()) {
        await figure.getByLabel("transitions: from Person, to Other").fill(text);
        expect(await place()).toBe(before);
        await next.click({ delay: 50 });
        expect(await figure.locator(".place").textContent()).toBe(`${i + 2} of 6`);
        expect(await place()).toBe(before);
        const warning = figure.getByText("Keep a score");
        expect(await warning.evaluate((p) => p.scrollHeight - p.clientHeight)).toBeLessThanOrEqual(1);
      }
    }
  });

  test("a link opens its example though it was encoded again, escaped, or added to by a sentence or a tracker", async () => {
    const page = await open(`#${LINK}`);
    const words = await page.locator("#path-score .words span").allTextContents();
    expect(words).toEqual(["a&amp;b", "100%", "北京", "c+d", "&five.end=1"]);
    expect(await page.getByLabel("transitions: from Person, to Other").inputValue()).toBe("0.25");
    const right = await shown(page);
    const escaped = LINK.replaceAll("&", "&amp;");
    const encoded = [LINK, escaped, encodeURIComponent(LINK)].map(encodeURIComponent);
    const rewritten = [...encoded, escaped, escaped.replaceAll("&", "&amp;"), LINK.replaceAll("&", "%26")];
    const framed = `begin&${LINK}&end`;
    const extended = [
      ...[".", ").", "?utm_source=x", "&fbclid=1"].map((ending) => LINK + ending),
      ...[".", "。", "?utm_source=x", "&ref=a"].map((ending) => framed + ending),
      ...[",", "?ref=a."].map((ending) => encodeURIComponent(framed) + ending),
    ];
    for (const hash of [...rewritten, ...extended]) {
      await follow(page, "backward.");
      expect(await complaint(page)).toBe("");
      await follow(page, hash);
      expect([await shown(page), await complaint(page)], hash).toEqual([right, ""]);
    }
  });

  test("a misspelt, repeated or cut key gets a message in view, wherever the page is scrolled to", async () => {
    const page = await open("", { viewport: { width: 320, height: 480 } });
    await page.locator("#descent").scrollIntoViewIfNeeded();
    for (const [hash, words] of [
      ["three.transition=0_0_0_0", "(three.transition)"],
      [LINK.slice(0, -20), "(three.tra)"],
      ["five.gold=0_0_0_0_0&", "cut short"],
      ["five.gold=0_0_0_0_0&five.gold=4_4_4_4_4", "(five.gold)"],
      ["five.path=0_0_0_0_5", "(five.path)"],
      ["x".repeat(5000), "xx…"],
    ]) {
      await follow(page, hash);
      expect(await complaint(page)).toContain(words);
      const { y, height } = (await page.locator("#link-problem").boundingBox()) ?? expect.fail();
      expect([y > 0, y + height <= 480.5]).toEqual([true, true]);
    }
    await press(page, "Dismiss");
    expect(await complaint(page)).toBe("");
  });

  test("a copied link holds the picked path, and says so if it is cut", async () => {
    const page = await open();
    await page.getByLabel("transitions: from Person, to Person").fill("0.25");
    await page.getByRole("radio", { name: "joined: I-Organization" }).click();
    await page.waitForURL(/five\.path/);
    const { hash } = new URL(page.url());
    const copy = await open(hash);
    expect(await copy.getByRole("radio", { name: "joined: I-Organization" }).isChecked()).toBe(true);
    expect([await shown(copy), await complaint(copy)]).toEqual([await shown(page), ""]);
    // Cuts in the middle of a key are all alike, so only those beside a separator or at the end are tried.
    const cuts = [...hash.matchAll(/(?<=[&=_.])|(?=[&=]|.$)/g)].map(({ index }) => hash.slice(0, index));
    for (const cut of cuts) {
      await follow(copy, cut);
      expect(await complaint(copy), cut).not.toBe("");
    }
  });

  test("after leaving and pressing Back, the controls agree with the figures", async () => {
    const page = await open();
    const controls = () =>
      page
        .locator("input, select")
        .evaluateAll((all: HTMLInputElement[]) => all.map(({ value, checked }) => [value, checked]));
    const state = async () => [
      await controls(),
      await page.locator("#forward, #backward, #learning, #training").allTextContents(),
    ];
    const fresh = await state();
    await page.getByRole("radio", { name: "MEMM" }).check();
    await page.getByLabel("BIO rules").check();
    await page.locator("#training select").selectOption({ index: 1 });
    for (const slider of await page.getByRole("slider").all()) await slider.press("End");
    const changed = await state();
    await page.goto("about:blank");
    await page.goBack();
    await page.getByText("Showing the untrained network").waitFor();
    // A browser may keep the whole page, or load it again.
    expect([fresh, changed]).toContainEqual(await state());
  });

  test("figure 7's notes on the MEMM and on the BIO rules agree with its numbers", async () => {
    const page = await open();
    const figure = page.locator("#descent");
    const learnt: number[] = [];
    for (const name of ["logsumexp (CRF)", "MEMM"]) {
      await figure.getByRole("radio", { name }).check();
      for (let step = 0; step < 10; step++) await press(figure, "Take a step");
      expect(await named(figure, "best path").textContent()).toContain("★");
      learnt.push(...(await numbers(named(figure, "gold probability"))));
    }
    expect(learnt[1]).toBeLessThan(learnt[0]);

    // I-Organization is not on the gold path.
    const row = await numbers(named(figure, "gradient of transitions").locator("tbody tr").nth(4));
    expect(row.map((gradient) => Math.abs(gradient) > 1e-9)).toEqual([false, false, false, false, false, true]);
    expect(await figure.locator(".told").textContent()).toContain("apart from the END column");
    await figure.getByLabel("BIO rules").check();
    // Of the five tags, only I-Person may not follow B-Organization.
    const ends = await numbers(named(figure, "gradient of transitions").locator("td:last-child"));
    expect(ends.map((gradient) => Math.abs(gradient) > 1e-9)).toEqual([true, false, true, true, true]);
    expect(await figure.locator(".told").textContent()).toContain("if its tag may follow B-Organization");
    await figure.getByLabel("Freeze transitions").check();
    expect(await figure.locator(".told").textContent()).not.toContain("get a gradient");

    await follow(page, "five.gold=0_1_4_3_4");
    const said = await page.locator("#descent").getByRole("alert").textContent();
    expect(said).toContain("at word 4, “Acme”: I-Organization may not follow O.");
  });

  test("tied paths have one rank, and a tiny probability is not shown as none", async () => {
    const flat = `five.emissions=${ZEROS(25)}&five.transitions=${ZEROS(25)}&five.start=${ZEROS(5)}`;
    const page = await open(`#${flat}&five.end=1_0_0_0_0`);
    const figure = page.locator("#path-probabilities");
    expect(await named(figure, "its rank").locator("dd").textContent()).toBe("626 of 3,125 (one of 2,500 tied)");
    expect(await figure.locator(".ranking tbody td:first-child").allTextContents()).toEqual([
      "1",
      "1",
      "1",
      "1",
      "626",
    ]);
    const steep = Array(5).fill("99_-99_-99_-99_-99").join("_");
    await follow(page, `five.emissions=${steep}&five.path=4_4_4_4_4`);
    expect(await named(figure, "its probability, exp(score − log Z)").locator("dd").textContent()).toBe("<0.0001%");
    expect(await figure.locator(".strip-notes").textContent()).toContain("<0.0001%");
  });

  test("on a narrow phone no star is covered, long scores fit, and trellises line up", async () => {
    const long = (count: number) => Array(count).fill(-98.765).join("_");
    const page = await open(`#three.emissions=${long(6)}&three.transitions=${long(4)}`);
    const edges = (selector: string) =>
      page.locator(selector).evaluateAll((all) => all.map((part): DOMRect => part.getBoundingClientRect().toJSON()));
    const overlap = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    for (const width of [320, 360]) {
      await page.setViewportSize({ width, height: 700 });
      await press(page, "Gold path");
      for (const name of ["Ada: B-Person", "Lovelace: B-Person", "Acme: O", "joined: I-Person"]) {
        await page.getByRole("radio", { name, exact: true }).check();
        const [stars, labels] = [await edges("#path-score .star"), await edges("#path-score .move")];
        expect(
          stars.filter((star) => labels.some((label) => overlap(star, label))),
          name,
        ).toEqual([]);
      }

      for (let step = 0; step < 6; step++) {
        await page.locator("#forward-steps").getByRole("slider").fill(String(step));
        const spilling = await page
          .locator("#forward-steps, #forward-steps :is(td, th, input, .tree, .equation)")
          .evaluateAll((all) =>
            all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.outerHTML),
          );
        expect(spilling).toEqual([]);
      }

      const [memm, crf] = await edges("#label-bias .trellis .field");
      expect([memm.left, memm.width]).toEqual([crf.left, crf.width]);
    }
  });

  test("nothing is cut off on a phone, and Tab brings the whole of each card and each word into view", async () => {
    const page = await open("", { viewport: { width: 320, height: 700 } });
    for (const summary of await page.locator("summary").all()) await summary.click();
    await page.locator('[data-key="log Z"]').click();
    const spilling = await page
      .locator("html, nav, figure, .slider, .question, .code, #one-table, .trellis .words span, .editor th")
      .evaluateAll((all) =>
        all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.outerHTML.slice(0, 80)),
      );
    expect(spilling).toEqual([]);

    for (const selector of [".card", "#reach thead button"]) {
      const controls = await page.locator(selector).all();
      await controls[0].focus();
      for (const key of ["Tab", "Shift+Tab"]) {
        for (const _ of controls.slice(1)) {
          await page.keyboard.press(key);
          const isWhole = await page.locator(":focus").evaluate((control) => {
            const { left, right, top, bottom } = control.getBoundingClientRect();
            return [left + 2, right - 2].every((x) =>
              control.contains(document.elementFromPoint(x, (top + bottom) / 2)),
            );
          });
          expect(isWhole, `${key} to ${await page.locator(":focus").textContent()}`).toBe(true);
        }
      }
    }
  });
});
