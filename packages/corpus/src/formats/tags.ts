// From tags as a file spells them to spans.

import { quote } from "../errors.js";
import { detectScheme, legalSpans, type TagScheme, tagsToSpans, UNTYPED } from "../schemes.js";
import type { Draft } from "./draft.js";

const INTEGER = /^-?\d+$/;
/** What people write for "no entity" in a file that has no O, and what nobody would call a type. */
export const OUTSIDE: RegExp = /^(out(side)?|none|null|n\/?a|no[nt]?[ _-]?entity|[-_0])$/i;
/** As in `B-PER I-PER O` or `B-ORG|B-LOC`, which would pass for one tag with a long type. */
const SEVERAL_TAGS = /[\s|,;+]['"]?(O|[BI]-.+)$/;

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
  const isOutside = outsideTest(
    names.map(({ name }) => name),
    draft,
  );
  const found = names.map((one) => ({ ...one, tag: isOutside(one.name) ? "O" : standardTag(one.name) }));

  // Among bare types such as CITY, "E-MAIL" is one more type. Beside B- or I- tags, a bare type is a slip.
  const example = found.find(({ tag = "" }) => /^[BI]-/.test(tag));
  const bare = example ? undefined : found.find(({ tag }) => tag === undefined);
  if (bare) {
    const name = quote(bare.name);
    // Any two words on a line would pass for a token and a bare type, and any of the types might mean "no entity".
    const isTold = draft.options.outsideTag === "O" || draft.tagLines.has(draft.unknownTag);
    if (!isTold && !found.some(({ tag }) => tag === "O")) {
      const advice = `name the tag that means "no entity" with --outside-tag (O if every token is in an entity)`;
      const cause = `no tag is ${quote(draft.options.outsideTag ?? "O")}, and ${name} has no B- or I-`;
      draft.fail(`${cause}; is this text without labels? If it has labels, ${advice}`, bare.line);
    }
    draft.warn(`tags such as ${name} have no B- or I-, so each run of one type is one entity (IO)`);
  }

  const standard = new Map<string, string>();
  const expected = `expected "O", or a prefix and a type as in ${quote(example?.name ?? "B-PER")}`;
  for (const { spelling, name, tag } of draft.each(found)) {
    if (SEVERAL_TAGS.test(name)) draft.fail(`${quote(name)} is several tags; give each token a row and one tag`);
    const isType = bare && tag !== "O" && /\p{L}/u.test(name) && !/^[BI][-_]$/.test(name);
    const ofHeader = draft.line === 1 ? "; if this line is a header, give its name for the tags with --tag-column" : "";
    const read = isType ? `I-${name}` : tag;
    standard.set(spelling, read ?? draft.fail(`cannot read the tag ${quote(name)}: ${expected}${ofHeader}`));
  }
  return standard;
}

/** Tells whether a name stands for O. Beside tags with prefixes, a bare OTHER can mean nothing else. */
function outsideTest(names: string[], { options: { outsideTag } }: Draft): (name: string) => boolean {
  const fold = (name: string): string => name.normalize("NFKC").toLowerCase().replace(/\b\.$/, "");
  if (outsideTag !== undefined) return (name) => fold(name) === fold(outsideTag);
  if (names.some((name) => standardTag(name) === "O")) return () => false;
  const hasPrefixes = names.some((name) => /^[BI]-/.test(name));
  const spelling = names.map(fold).find((name) => OUTSIDE.test(name) || (hasPrefixes && /^others?$/.test(name)));
  return (name) => fold(name) === spelling;
}

function labelOf(spelling: string, line: number | undefined, draft: Draft): string {
  const { labels } = draft.options;
  if (labels === undefined || !INTEGER.test(spelling)) return spelling;
  const range = `0 to ${labels.length - 1}`;
  return labels[Number(spelling)] ?? draft.fail(`the tag ${spelling} has no name: --labels covers ${range}`, line);
}
