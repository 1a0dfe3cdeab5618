// Lists of names, through the command.
import { expect, test } from "vitest";
import { QUICK, sample, scratch } from "./command.js";

const { ok, fails, json, records, write } = scratch({
  "train.conll": sample(0, 80),
  "places.tsv": "Lagos\tLOC\nLondon\tLOC\n",
  "people.jsonl": '{"label": "PERSON", "pattern": [{"LOWER": "chidi"}]}\n',
  "force.tsv": "the train\tORG\n",
  "forbid.txt": "Lagos\n",
});
const { stderr } = ok(`train train.conll --out model --names places.tsv --names people.jsonl ${QUICK}`);

test("a model keeps the names of every list, and asks for no column", () => {
  expect(stderr).toContain("PERSON (did you mean PER?)");
  expect(json("inspect model").sizes).toMatchObject({ columns: 0, vocabularies: { nameList: 3 } });
  expect(ok("eval model train.conll").stderr).not.toContain("warning");
  expect(ok("explain model Lagos").stdout).toContain("LOC");
  fails(`train train.conll --out places.tsv --names places.tsv ${QUICK}`, "places.tsv");
});

test("every thread forces and forbids", () => {
  write("long.txt", `We took the train to Lagos${" and so on".repeat(10)}.\n`.repeat(3000));
  const tagged = records("tag model long.txt --force force.tsv --forbid forbid.txt --threads 2");
  const found = tagged.map(({ entities }) => entities.map(({ text }: { text: string }) => text).join());
  expect(new Set(found)).toEqual(new Set(["the train"]));
});

test.each([
  ["Yahoo! Japan", 5000],
  ["/^at|(?<=! )Japan/", 5001],
])("%s is forced wherever a long document might be cut", (name, count) => {
  write("document.txt", "at Yahoo! Japan ".repeat(5000));
  write("firm.tsv", `${name}\tFIRM\n`);
  const [{ entities }] = records("tag model document.txt --input document --force firm.tsv");
  expect(entities.filter(({ type }: { type: string }) => type === "FIRM")).toHaveLength(count);
});

test("a faulty list is named with its line, before any text is read", () => {
  fails("tag model --forbid people.jsonl", 'people.jsonl:1: "chidi" has the type PERSON', "");
  fails(
    "tag model --force places.tsv --forbid forbid.txt",
    'forbid.txt:1: "Lagos" is forced as LOC, and forbidden',
    "",
  );
  fails(`train train.conll --out other --names forbid.txt ${QUICK}`, 'forbid.txt:1: "Lagos" needs a type');
  write("slip.txt", "Lagos\nChidi\nLondon LOC\n");
  fails("tag model --forbid slip.txt", 'slip.txt:3: "London LOC" may end in a type', "");
});

test("a forbidden name may hold a comma", () => {
  write("paris.txt", "Lagos, Nigeria\n");
  const found = records("tag model --force places.tsv --forbid paris.txt", "We left Lagos, Nigeria.\nWe left Lagos.");
  expect(
    found.map(({ entities }) => entities.some(({ text }: { text: string }) => /Lagos|Nigeria/.test(text))),
  ).toEqual([false, true]);
});

test("eval scores exactly what tag writes, with patterns, bans and a threshold", () => {
  write("rules.tsv", "/\\w+@\\w+\\.org/\tEMAIL\nthe train\tORG\n");
  write(
    "gold.inline",
    "Mail [a@b.org](EMAIL) from [Lagos](LOC).\nTake [the train](ORG).\n[Zed Quill](PER) left Ulm.\n",
  );
  const rules = "--force rules.tsv --forbid forbid.txt --min-confidence 0.99";
  const { stdout } = ok(`tag model gold.inline --format inline ${rules}`);
  expect(stdout).toContain("Mail [a@b.org](EMAIL) from Lagos.\n");
  write("tagged.txt", stdout);
  const result = json(`eval model gold.inline ${rules}`);
  expect(result).toMatchObject(json("score gold.inline tagged.txt"));
  expect(result.exactMatch).toMatchObject({ records: 3, correct: 1 });
});

test("a pattern that backtracks without end is stopped and named", () => {
  write("slow.tsv", "Lagos\tLOC\n/(a+)+b/\tX\n");
  fails("tag model --force slow.tsv", /:2: slow.tsv:2: the pattern .* passes the limit/, `Hi\n${"a".repeat(60)}\n`);
});
