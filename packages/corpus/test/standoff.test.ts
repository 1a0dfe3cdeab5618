import { describe, expect, test } from "vitest";
import { type CorpusOptions, parseCorpus } from "../src/index.js";
import { fault } from "./fault.js";
import { read } from "./reading.js";

const warnings = (input: string, options?: CorpusOptions) => parseCorpus(input, options).warnings.join("\n");
const asOnWindows = (text: string) => new TextEncoder().encode(`\uFEFF${text.replaceAll("\n", "\r\n")}`);

describe("brat", () => {
  const text = "Ines left Porto";
  const annotations = "T1\tPER 0 4\tInes\nT2\tLOC 10 15\tPorto\n";

  test("marks the text that comes with it", () => {
    expect(read(annotations, { text })).toEqual(["[Ines]PER left [Porto]LOC"]);
    expect(parseCorpus(annotations, { text })).toMatchObject({ layout: "brat", scheme: "offsets", warnings: [] });
    expect(read("", { text })).toEqual([text]);
  });

  test("skips what is no entity, and sets the shorter of nested entities aside", () => {
    const more = `${annotations}R1\tFrom Arg1:T1 Arg2:T2\t\n#1\tAnnotatorNotes T1\tWho?\n*\tSame T1 T2\nT3\tX 0 2\tIn\n`;
    expect(read(more, { text })).toEqual(["[In es]PER left [Porto]LOC"]);
    expect(parseCorpus(more, { text }).sentences[0].overlapping).toEqual([{ type: "X", start: 0, end: 1 }]);
    expect(warnings(more, { text })).toMatch(/notes were skipped: 3, first at line 3\n.*overlap/s);
  });

  test("joins parts that a line break divides, and no others", () => {
    const options = { text: "Ines\n Vale and Omar" };
    expect(read("T1\tPER 0 4;6 10\tInes Vale\n", options)).toEqual(["[Ines Vale]PER and Omar"]);
    expect(read("T1\tPER 0 10\tInes\n Vale\n", options)).toEqual(["[Ines Vale]PER and Omar"]);
    expect(read("T1\tPER 15 19;0 4\tOmar Ines\n", { ...options, lossy: true })).toEqual([
      "[Ines]PER Vale and [Omar]PER",
    ]);
    expect(() => read("T1\tPER 0 4;15 19\tInes Omar\n", options)).toThrow("line 1: this entity has a gap");
  });

  test.each([
    ["before Windows saved the text", "2 6", "12 17"],
    ["in the text as Windows saved it", "4 8", "15 20"],
  ])("reads offsets counted %s", (_, first, second) => {
    const saved = asOnWindows(`T1\tPER ${first}\tInes\nT2\tLOC ${second}\tPorto\n`);
    expect(read(saved, { text: asOnWindows("😀\nInes left\nPorto") })).toEqual(["😀 [Ines]PER left [Porto]LOC"]);
  });

  test.each<[string, string, CorpusOptions]>([
    [annotations, "f.ann: these are brat's annotations, which need the .txt", {}],
    [`${annotations}T3\tPER 4\n`, "f.ann:3: expected an id", { text }],
    [annotations, "f.ann:1: the entity from 0 to 4 does not cover", { text: "No" }],
    [annotations, "f.txt:2: it is not UTF-8", { text: Uint8Array.of(0xc3, 0xa9, 10, 0xff) }],
  ])("refuses %j with %j", (input, message, options) => {
    expect(() => read(input, { file: "f.ann", ...options })).toThrow(message);
  });
});

describe("PubTator", () => {
  const first = "1|t|Zolvex eases gout.\n1|a|It helped Ines.\n1\t13\t17\tgout\tDisease\tD1\n";

  test("counts on from the title into the abstract, and skips relations", () => {
    const text = `${first}1\t29\t33\tInes\tPerson\n1\tCID\tD1\tD2\n\nPMC2|t|A|B test\nPMC2|a|\n`;
    const expected = ["Zolvex eases [gout]Disease . It helped [Ines]Person .", "A | B test"];
    expect(read(text)).toEqual(expected);
    expect(read(asOnWindows(text.replace(/^(.*\|.*)$/gm, "$1\t\t")), { layout: "pubtator" })).toEqual(expected);
    expect(parseCorpus(text)).toMatchObject({
      layout: "pubtator",
      warnings: ["relations were skipped: 1, first at line 5"],
    });
  });

  test("is not a table of characters", () => expect(read("1|t|B-X\n1|a|O\n1|b|O\n")).toEqual(["[t]X a b"]));

  test.each([
    ["2\t0\t6\tZolvex\tDrug\n", 'line 4: expected a line of article "1"'],
    ["1\t0\t6\n", "line 4: expected an id, two offsets"],
  ])("refuses the line %j", (line, message) => expect(() => read(first + line)).toThrow(message));
});

describe("WebAnno TSV", () => {
  const file = (layers: string[], ...lines: string[]) =>
    `#FORMAT=WebAnno TSV 3.3\n${layers.map((layer) => `#T_SP=${layer}\n`).join("")}\n\n${lines
      .map((line) => (line.startsWith("#") ? line : line.replaceAll(" ", "\t")))
      .join("\n")}\n`;
  const ENTITY = ["custom.Entity|value"];
  const plain = file(
    ENTITY,
    "#Text=Ines Vale left Porto",
    ...["1-1 0-4 Ines PER[1]", "1-2 5-9 Vale PER[1]", "1-3 10-14 left _", "1-4 15-20 Porto LOC"],
  );

  test("joins the rows of an annotation by its id", () => {
    expect(read(plain)).toEqual(["[Ines Vale]PER left [Porto]LOC"]);
    expect(read(asOnWindows(plain.replaceAll("\n", "\t\n")))).toEqual(read(plain));
    expect(read(plain.replace(/[^\t\n]+/g, '"$&"'))).toEqual(read(plain));
    expect(read(plain.replaceAll("\t", ";"))).toEqual(read(plain));
    expect(() => read(plain.replace(/1-4.*/, ""))).toThrow("line 5: this sentence's tokens differ from its text");
    expect(parseCorpus(plain)).toMatchObject({ layout: "webanno", source: "entities in Entity.value", warnings: [] });
    expect(read(file(ENTITY, "1-1 0-1 a X", "1-2 2-3 b X"))).toEqual(["[a]X [b]X"]);
  });

  test("reads escapes, emoji, texts of two lines, stacks and parts of tokens", () => {
    const text = file(
      ENTITY,
      ...["#Sentence.id=s2", "#Text=😀 a_b\\r", "#Text=ex-Porto ;"],
      ...["2-1 50-52 😀 A\\|B\\[1\\]", "2-2 53-56 a\\_b JOB\\_TITLE[1]|X[2]", "2-3 58-66 ex-Porto _"],
      ...["2-3.1 58-60 ex JOB\\_TITLE[1]", "2-3.2 61-66 Porto LOC", "2-4 67-68 \\; *"],
    );
    expect(read(text)).toEqual(["[😀]A|B[1] [a_b ex]JOB_TITLE - [Porto]LOC ;"]);
    expect(parseCorpus(text).sentences[0].text).toBe("😀 a_b\r\nex-Porto ;");
    expect(parseCorpus(text).sentences[0]).toMatchObject({ unknown: [5], overlapping: [{ type: "X" }] });
  });

  test("is told which layer to read, if several may hold the entities", () => {
    const layers = [
      "dkpro.core.POS|PosValue",
      "custom.Mood|kind",
      "dkpro.NamedEntity|identifier|value",
      "custom.Verb|",
    ];
    const text = file(layers, "#Text=Ines wept", "1-1 0-4 Ines N _ Q1 PER _", "1-2 5-9 wept V sad _ _ *");
    expect(() => read(text)).toThrow('any of "Mood.kind", "NamedEntity.value", "Verb"; choose one with --tag-column');
    expect(read(text, { tagColumn: "NamedEntity" })).toEqual(["[Ines]PER wept"]);
    expect(read(text.replace("sad\t_\t_\t*", "_\t_\t_\t_"))).toEqual(["[Ines]PER wept"]);
    for (const tagColumn of ["Mood", "kind", "Mood.kind", 5])
      expect(read(text, { tagColumn })).toEqual(["Ines [wept]sad"]);
    expect(read(text, { tagColumn: -1 })).toEqual(["Ines [wept]Verb"]);
    expect(() => read(text, { tagColumn: "x" })).toThrow('the columns of spans are "POS.PosValue"');
  });

  test("cuts an entity at the end of a sentence only if told to, and reads files that were joined", () => {
    const crossing = file(["a.B|c", ...ENTITY], "#Text=a", "1-1 0-1 a _ X[1]", "", "#Text=b", "2-1 2-3 b _ X[1]");
    const text = plain + crossing + file([], "#Text=c", "1-1 0-1 c");
    expect(read(text, { lossy: true }).slice(1)).toEqual(["[a]X", "[b]X", "c"]);
    expect(() => read(text)).toThrow("line 18: an entity runs into this sentence");
  });

  test.each([
    ["wa-boolean.tsv", ["[Ines]Person left"]],
    ["wa-backslash.tsv", ["Open [C:\\temp\\new]PATH now"]],
    ["wa-quote.tsv", ['[Ines]PER "," left']],
    ["wa-typeO.tsv", ["[Ines]P left", "[Bo]P joined [Acme]O"]],
  ])("reads %s", (name, expected) => expect(read(fault(name))).toEqual(expected));

  test("reads every layer that is its own type, and asks which of two others to read", () => {
    const own = file(["custom.Person|note", "custom.Place|"], "1-1 0-2 Al new _", "1-2 3-7 Oslo _ *");
    expect(read(own)).toEqual(["[Al]Person [Oslo]Place"]);
    const two = file(["custom.Mood|kind", "custom.Role|kind"], "1-1 0-2 Al sad boss");
    expect(() => read(two)).toThrow('any of "Mood.kind", "Role.kind"; choose one with --tag-column');
  });

  test.each([
    [plain.replace("1-2\t", "02-Jan\t"), "line 7: expected a token's number"],
    [plain.replace("\tLOC", ""), "line 9: this row has no column 4"],
    [plain.replace(/#T_SP.*/, ""), "no #T_SP= line"],
    [`${plain}\n#Text=Rain`, "line 11: this sentence has no tokens"],
  ])("refuses a damaged file (%#)", (text, message) => expect(() => read(text)).toThrow(message));
});
