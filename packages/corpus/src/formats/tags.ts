// From tags as a file spells them to spans.

import { quote } from "../errors.js";
import { detectScheme, legalSpans, type TagScheme, tagsToSpans, UNTYPED } from "../schemes.js";
import { countTokens } from "../sentence.js";
import type { Draft } from "./draft.js";

const INTEGER = /^-?\d+$/;
/** What people write for "no entity" in a file that has no O. */
const OUTSIDE = /^(others?|out(side)?|none|null|n\/?a|no[nt]?[ _-]?entity|[-_0])$/i;

/** Spells `B_PER`, `b-PER` and `PER-B` as `B-PER`. Gives nothing for what is neither `O` nor has a prefix. */
export function standardTag(tag: string): string | undefined {
  if (tag === "O" || tag === "o") return "O";
  if (/^[BIESLUM]$/.test(tag)) return `${tag}-${UNTYPED}`;
  if (/^[BIESLUM][-_]\S/i.test(tag)) return `${tag[0].toUpperCase()}-${tag.slice(2)}`;
  if (/\S[-_][BIES]$/.test(tag)) return `${tag.at(-1)}-${tag.slice(0, -2)}`;
  return undefined;
}

/** Gives the tagged sentences their spans, and returns the scheme. */
export function readTags(draft: Draft): TagScheme {
  const standard = standardSpellings(draft);
  const tagged = [...draft.tags].map(([sentence, spellings]) => {
    const unknown = [...spellings.keys()].filter((position) => spellings[position] === draft.unknownTag);
    if (unknown.length > 0) sentence.unknown = unknown;
    return { sentence, line: sentence.line, tags: spellings.map((spelling) => standard.get(spelling) ?? "O") };
  });

  const scheme = draft.options.scheme ?? detectScheme(tagged.map(({ tags }) => tags));
  const { strict } = draft.options;
  const message = `entities that break the ${scheme.toUpperCase()} rules were ${strict ? "dropped" : "repaired"}`;
  for (const { sentence, tags } of draft.each(tagged)) {
    const all = tagsToSpans(tags);
    const legal = legalSpans(tags, scheme);
    sentence.spans = strict ? legal : all;
    // Beside an unknown tag, half an entity is no fault.
    if (strict || !sentence.unknown) draft.warn(message, all.length - legal.length);
  }
  return scheme;
}

/** Maps each spelling in the file to its standard tag. One reading has to fit them all. */
function standardSpellings(draft: Draft): Map<string, string> {
  const names = [...draft.tagLines]
    .filter(([spelling]) => spelling !== draft.unknownTag)
    .map(([spelling, line]) => ({ spelling, line, name: labelOf(spelling, line, draft) }));
  if (names.length > 0 && names.every(({ name }) => INTEGER.test(name))) {
    draft.fail("the tags are numbers; give their names in order, as in --labels O,B-PER,I-PER", names[0].line);
  }
  const outside = findOutside(
    names.map(({ name }) => name),
    draft,
  );
  const found = names.map((one) => ({ ...one, tag: outside.includes(one.name) ? "O" : standardTag(one.name) }));

  // Among bare types such as CITY, "E-MAIL" is one more type. Beside B- or I- tags, a bare type is a slip.
  const example = found.find(({ tag = "" }) => /^[BI]-/.test(tag));
  const bare = example ? undefined : found.find(({ tag }) => tag === undefined);
  if (bare) {
    const name = quote(bare.name);
    // Any two words on a line would pass for a token and a bare type, so ask for some sign of tagging.
    if (/\p{Ll}/u.test(bare.name) && draft.options.scheme !== "io" && !found.some(({ tag }) => tag === "O")) {
      const advice = "if it has labels, name the tag of other tokens with --outside-tag";
      draft.fail(
        `${name} does not look like a tag, and no tag is "O"; is this text without labels? (${advice})`,
        bare.line,
      );
    }
    draft.warn(`tags such as ${name} have no B- or I-, so each run of one type is one entity (IO)`);
  }

  const standard = new Map<string, string>();
  const expected = `expected "O", or a prefix and a type as in ${quote(example?.name ?? "B-PER")}`;
  for (const { spelling, name, tag } of draft.each(found)) {
    const isType = bare && tag !== "O" && /\p{L}/u.test(name) && !/^[BI][-_]$/.test(name);
    const read = isType ? `I-${name}` : tag;
    standard.set(spelling, read ?? draft.fail(`cannot read the tag ${quote(name)}: ${expected}`));
  }
  return standard;
}

/** The spellings that stand for O. Says so if a file has no O, since then every token is in an entity. */
function findOutside(names: string[], draft: Draft): string[] {
  const { outsideTag } = draft.options;
  const fold = (name: string): string => name.normalize("NFKC").toLowerCase().replace(/\b\.$/, "");
  const spellings = (tag: string): string[] => names.filter((name) => fold(name) === fold(tag));
  if (outsideTag !== undefined && spellings(outsideTag).length > 0) return spellings(outsideTag);
  if (names.some((name) => standardTag(name) === "O")) return [];
  const guess = outsideTag === undefined ? names.find((name) => OUTSIDE.test(fold(name))) : undefined;
  const absent = `no tag is ${quote(outsideTag ?? "O")}`;
  if (guess !== undefined) {
    draft.warn(`${absent}, so ${quote(guess)} was read as outside every entity (--outside-tag names another)`);
    return spellings(guess);
  }
  // A few names with their prefixes are an example, and unknown tags may be all that is not an entity.
  const isExample = countTokens(draft.sentences) < 5 && names.every(standardTag);
  if (!isExample && !draft.tagLines.has(draft.unknownTag)) {
    draft.warn(`${absent}, so every token is in an entity; if a tag means "no entity", name it with --outside-tag`);
  }
  return [];
}

function labelOf(spelling: string, line: number | undefined, draft: Draft): string {
  const { labels } = draft.options;
  if (labels === undefined || !INTEGER.test(spelling)) return spelling;
  const range = `0 to ${labels.length - 1}`;
  return labels[Number(spelling)] ?? draft.fail(`the tag ${spelling} has no name: --labels covers ${range}`, line);
}
