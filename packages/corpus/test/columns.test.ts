import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type CorpusOptions, LIMITS, parseCorpus, reviewCorpus } from "../src/index.js";
import { read, streamed } from "./reading.js";

const EXPECTED = ["[Ines Vale]PER left", "[Porto]LOC ,"];
const conllu = (...rows: string[][]) =>
  rows.map(([id, form, misc]) => `${id}\t${form}\t_\tX\t_\t_\t0\tdep\t_\t${misc}\n`).join("");

describe("the same two sentences", () => {
  test.each<[string, string, CorpusOptions?]>([
    ["spaces", "Ines B-PER\nVale I-PER\nleft O\n\nPorto B-LOC\n, O\n"],
    ["aligned with spaces", "  Ines   B-PER \nVale   I-PER\nleft   O\n\n\nPorto  B-LOC\n,      O\n"],
    ["tabs, some doubled, missing or trailing", "Ines\tB-PER\nVale\t\tI-PER\nleft O\n\t\nPorto\tB-LOC\n,\tO\t\n"],
    ["lone carriage returns", "Ines B-PER\rVale I-PER\rleft O\r\rPorto B-LOC\r, O\r"],
    [
      "CoNLL-2003",
      "-DOCSTART- -X- -X- O\n\nInes NNP I-NP I-PER\nVale NNP I-NP I-PER\nleft VBD I-VP O\n\nPorto NNP I-NP I-LOC\n, , O O\n",
    ],
    [
      "Label Studio's CoNLL",
      "-DOCSTART- -X- O\nInes -X- _ B-PER\nVale -X- _ I-PER\nleft -X- _ O\n\nPorto -X- _ B-LOC\n, -X- _ O\n",
    ],
    [
      "GermEval",
      "#\tsource\t[2020]\n1\tInes\tB-PER\tO\n2\tVale\tI-PER\tB-LOC\n3\tleft\tO\tO\n\n#\tsource\t[2021]\t\n1\tPorto\tB-LOC\tO\n2\t,\tO\tO\n",
      { tagColumn: 3 },
    ],
    [
      "MultiCoNER",
      "# id 1a\tdomain=en\nInes _ _ B-PER\nVale _ _ I-PER\nleft _ _ O\n\n# id 1b\tdomain=en\nPorto _ _ B-LOC\n, _ _ O\n",
    ],
    ["WikiANN", "en:Ines\tB-PER\nen:Vale\tI-PER\nen:left\tO\n\nen:Porto\tB-LOC\nen:,\tO\n"],
    ["the tag first", "B-PER\tInes\nI-PER\tVale\nO\tleft\n\nB-LOC\tPorto\nO\t,\n"],
    ["BMES", "Ines B-PER\nVale E-PER\nleft O\n\nPorto S-LOC\n, O\n"],
    ["tags with suffixes", "Ines PER-B\nVale PER-I\nleft O\n\nPorto LOC_B\n, O\n"],
    ["integer tags", "Ines 1\nVale 2\nleft 0\n\nPorto 3\n, 0\n", { labels: ["O", "B-PER", "I-PER", "B-LOC"] }],
    [
      "an id on first rows only",
      'Sentence #,Word,POS,Tag\nSentence: 1,Ines,N,B-PER\n,Vale,N,I-PER\n,left,V,O\nSentence: 2,Porto,N,B-LOC\n,",",",",O\n',
    ],
    ["ids without a header", '1,Ines,B-PER\n1,Vale,I-PER\n1,left,O\n2,Porto,B-LOC\n2,",",O\n'],
    [
      "a data frame's index",
      ',sentence_id,words,labels\n0,0,Ines,B-PER\n1,0,Vale,I-PER\n\n2,0,left,O\n3,1,Porto,B-LOC\n4,1,",",O\n',
    ],
    ["token numbers that restart", "1 Ines B-PER\n2 Vale I-PER\n3 left O\n\n1 Porto B-LOC\n2 , O\n"],
    [
      "semicolons under a title",
      "sep=;\nNames, May;;\n;;\nSatz;Wort;Etikett\n1;Ines;B-PER\n1;Vale;I-PER\n1;left;O\n2;Porto;B-LOC\n2;,;O\n",
    ],
    [
      "every cell quoted",
      '"token","tag"\n"Ines","B-PER"\n"Vale","I-PER"\n"left","O"\n"",""\n"Porto","B-LOC"\n",","O"\n',
    ],
    ["a comma left unquoted", "word,tag\nInes,B-PER\nVale,I-PER\nleft,O\n,\nPorto,B-LOC\n,,O\n"],
    ["a spreadsheet's TSV", 'Token\tTag\nInes\tB-PER\nVale\tI-PER\nleft\tO\n\t\nPorto\tB-LOC\n","\tO\n'],
    ["a note of two lines", 'word,tag,note\nInes,B-PER,"check\nthis"\nVale,I-PER,\nleft,O\n,,\nPorto,B-LOC,\n",",O,\n'],
    [
      "CoNLL-U",
      `# text = a O\n${conllu(["1-2", "InesVale", "_"], ["1", "Ines", "NER=B-PER"], ["2", "Vale", "name=I-PER|SpaceAfter=No"], ["3", "left", "_"], ["3.1", "it", "_"])}\n${conllu(["1", "Porto", "B-LOC"], ["2", ",", "SpaceAfter=No"])}`,
    ],
    [
      "CoNLL-2012",
      "#begin document (nw/a); part 000\nnw/a 0 0 Ines N (S* - - - - (PER* (A0* -\nnw/a 0 1 Vale N * - - - - *) *) -\nnw/a 0 2 left V *) - - - - * (V*) -\n\nnw/a 0 0 Porto N (S* - - - - (LOC) -\nnw/a 0 1 , , *) - - - - * -\n\n#end document\n",
    ],
    [
      "named columns",
      "a\tb\tc\nB-X\tInes\tB-PER\nO\tVale\tI-PER\nO\tleft\tO\n\nO\tPorto\tB-LOC\nO\t,\tO\n",
      { tokenColumn: "b", tagColumn: "c" },
    ],
    ["a sentence a line", "Ines|N|B-PER Vale|N|I-PER left|V|O\nPorto|N|B-LOC ,|,|O\n"],
    ["slashes before the tags", "# a note\nInes/PER Vale/PER left/O\n\nPorto/LOC ,/O\n"],
    ["rows of unequal length", "Ines\ta\tB-PER\nVale\ta\tb\tI-PER\nleft\ta\tO\n\nPorto\ta\tb\tc\tB-LOC\n,\ta\tO\n"],
    [
      "unequal rows that a spreadsheet padded",
      'Ines,a,B-PER,,\nVale,a,b,I-PER,\nleft,a,b,O,\n,,,,\nPorto,a,b,c,B-LOC\n",",a,b,O,\n',
      { tagColumn: -1 },
    ],
  ])("as %s", async (_, text, options) => {
    expect(read(text, options)).toEqual(EXPECTED);
    expect(await streamed(text, options)).toEqual([
      ["Ines", "Vale", "left"],
      ["Porto", ","],
    ]);
  });
});

test("chunk tags are not taken for entities, even when there are none", () => {
  expect(read("It PRP B-NP O\nrains VBZ B-VP O\n")).toEqual(["It rains"]);
});

test("the layout, the scheme and the columns are reported", () => {
  const corpus = parseCorpus("Oslo,NNP,U-LOC\nwakes,VBZ,O\n", { featureColumns: [2] });
  expect(corpus).toMatchObject({
    layout: "csv",
    scheme: "bilou",
    source: "tokens in column 1, tags in column 3, an extra input in column 2",
  });
  expect(corpus.sentences[0].columns).toEqual([["NNP", "VBZ"]]);
});

test("a token may begin with #, and comments are still skipped", () => {
  expect(read("#harbourfest B-EVENT\n# O\n9 O\n")).toEqual(["[#harbourfest]EVENT # 9"]);
  expect(read("# sent_id = 7\n# comment\n#fest B-EVENT\n\n# text = O\n# O\n")).toEqual(["[#fest]EVENT", "#"]);
  expect(read("#fest EVENT\nnow O\n")).toEqual(["[#fest]EVENT now"]);
});

test("a document marker is neither a token nor a sentence", () => {
  expect(read("-DOCSTART- O\n\nOslo B-LOC\n-DOCSTART- O\nrain O\n\n-DOCSTART-\n")).toEqual(["[Oslo]LOC", "rain"]);
});

test("line ends and the byte-order mark do not leak, and the last sentence is kept", () => {
  const text = "\uFEFFOslo\tB-LOC\r\n\r\n \r\nrain\tO";
  expect(read(text)).toEqual(["[Oslo]LOC", "rain"]);
  expect(read(new TextEncoder().encode(text))).toEqual(["[Oslo]LOC", "rain"]);
});

test("white space inside a token does not shift the columns", () => {
  const tokens = (text: string) => parseCorpus(text).sentences[0].tokens;
  expect(tokens("New York\tB-LOC\n \tO\nis\tO\n")).toEqual(["New York", " ", "is"]);
  expect(tokens("10\u00A0000 O\n\u3000 O\n\u00A0 O\n")).toEqual(["10\u00A0000", "\u3000", "\u00A0"]);
  expect(tokens("北 B-LOC\n  O\n京 O\n")).toEqual(["北", " ", "京"]);
});

test("a quotation mark is a token, unless a spreadsheet has quoted it", () => {
  expect(read('"\tO\nhi\tO\n"\tO\n')).toEqual(['" hi "']);
  expect(read('""""\tO\nhi\tO\n')).toEqual(['" hi']);
});

test.each([
  ['",O\nOslo,B-LOC\n', ['"', "Oslo"]],
  ['"Hi,O\nOslo,B-LOC\n"Bye,O\n', ['"Hi', "Oslo", '"Bye']],
  ['"Big" Elm,B-LOC\n5",O\n', ['"Big" Elm', '5"']],
  ['a, O\n "b, ""c""" , O\n\u3000,O\n', ["a", 'b, "c"', "\u3000"]],
])("in the CSV %j, only a well-formed cell is unquoted", (text, tokens) => {
  expect(parseCorpus(text).sentences[0].tokens).toEqual(tokens);
});

test("no entity crosses the end of a sentence", () => {
  expect(read("Oslo I-LOC\n\nPorto I-LOC\n")).toEqual(["[Oslo]LOC", "[Porto]LOC"]);
});

test("only the prefix and its first hyphen are removed", () => {
  expect(read("a\tB-creative-work\nb\tB-PER.NAM\nc\tB-B-I-O\nd\tB-Job title\n")).toEqual([
    "[a]creative-work [b]PER.NAM [c]B-I-O [d]Job title",
  ]);
});

test("bare types are IO with a notice, and B_CITY is B-CITY", () => {
  const bare = parseCorpus("in O\nOslo CITY\n");
  expect(bare).toMatchObject({ scheme: "io", warnings: [expect.stringContaining('"CITY" have no B- or I-')] });
  expect(read("in O\nNew CITY\nElm CITY\nx@y E-MAIL\n")).toEqual(["in [New Elm]CITY [x@y]E-MAIL"]);
  expect(read("in O\nOslo B_CITY\n")).toEqual(["in [Oslo]CITY"]);
  expect(read("New B\nElm I\nis O\n")).toEqual(["[New Elm]ENTITY is"]);
});

test("repairs are counted", () => {
  const { warnings } = parseCorpus("a B-X\nb B-X\n\nc O\nd I-X\ne I-Y\n", { file: "f" });
  expect(warnings).toEqual(["f: entities that break the BIO rules were repaired: 2, first at line 4"]);
});

test("an unknown tag is recorded by its position", () => {
  expect(parseCorpus("a B-X\nb ?\n? O\n").sentences[0]).toMatchObject({ unknown: [1], spans: [{ end: 1 }] });
  expect(parseCorpus("a _\nb B-X\n", { unknownTag: "_" }).sentences[0].unknown).toEqual([0]);
});

test.each<[string, string | RegExp, CorpusOptions?]>([
  ["", "f: there are no sentences"],
  ["# only a comment\n", "f: there are no sentences"],
  ["Oslo\tB-LOC\nrain\nnow\tO\n", "f:2: expected 2 columns and found 1"],
  ["Oslo\nrain O\nnow O\n", "f:1: expected 2 columns and found 1"],
  ["a N O\nb O\nc N O\n", "f:2: expected 3 columns and found 2"],
  ["a O\nOslo B-LOC rain O\nb O\n", "f:2: expected 2 columns and found 4"],
  ["in O\nNew York B-LOC\nnow O\n", /^f:2: .*separate the columns with tabs/],
  ["in O\nNew York B-LOC\nnow O\n", "f:2: expected 2 columns", { tagColumn: -1 }],
  ["in\tO\nNew\tYork\tB-LOC\nnow\tO\n", /^f:2: expected 2 columns.*--tag-column/],
  ["in,O\n1,000,O\nnow,O\n", /^f:2: .*quotation marks/],
  ["Elm B-ORG B-LOC\nBank I-ORG O\n", "f:1: columns 2 and 3 hold different tags; choose one with --tag-column"],
  ["Oslo,LOC\nElm,B-LOC\nis,O\n", /^f:1: cannot read the tag "LOC".*header.*--tag-column/],
  ["N Ines B-PER\nV left O\nD the O\nN city O\n", /^f:1: column 1 does not look like tokens.*--token-column/],
  ["sentence_id,ner\n1,B-PER\n1,O\n", "--token-column"],
  ["#fest\nOslo B-LOC\n", "f:1: expected 2 columns and found 1"],
  ["text,tags\nInes left,B-PER O\n", 'f:2: "B-PER O" is several tags'],
  ["Elm\tB-ORG|B-LOC\nis\tO\n", "is several tags"],
  ["the DT\nrain NN\n", /^f:1: no tag is "O".*--outside-tag/],
  ["We met <PER>Ines</PER> today.\n", "inline mark-up"],
  ["Oslo B-LOC\nrain X-LOC\n", 'f:2: cannot read the tag "X-LOC"'],
  ["Oslo CITY\nElm B-LOC\n", 'f:1: cannot read the tag "CITY"'],
  ["Oslo B-\nrain O\n", 'f:1: cannot read the tag "B-"'],
  ["word,tag\nOslo,B-LOC\nrain,\n", 'f:3: "rain" has no tag'],
  ['a,O\n",O\nb,O\n",O\n', "f:2: a quotation mark"],
  ["Oslo 1\nrain 0\n", "f:1: the tags are numbers"],
  ["Oslo 0\nrain 2\n", "f:2: the tag 2 has no name", { labels: ["O", "B-X"] }],
  ["This is not a corpus\n", "text without labels"],
  ["One line of prose.\nAnd then a longer line of it.\nEnd.\n", "text without labels"],
  ["Oslo B-LOC\n", "there is no column 3", { tagColumn: 3 }],
  ["Book a table in [Oslo](city)\n", "give --layout inline", { layout: "columns" }],
  ["Oslo B-LOC\n", "cannot be an input too", { featureColumns: [2] }],
])("%j is refused with its place and cause", (text, message, options) => {
  expect(() => parseCorpus(text, { file: "f", ...options })).toThrow(message);
});

test("any string works as a word or a type", () => {
  expect(read("__proto__ B-__proto__\nconstructor B-toString\n")).toEqual([
    "[__proto__]__proto__ [constructor]toString",
  ]);
});

test("reads 300,000 sentences", () => {
  expect(parseCorpus("a O\n\n".repeat(300_000)).sentences).toHaveLength(300_000);
});

test("the limits are reached, and refused just beyond", () => {
  expect(parseCorpus("a I-X\n".repeat(LIMITS.tokensInSentence)).sentences[0].tokens).toHaveLength(50_000);
  expect(() => parseCorpus("a O\n".repeat(LIMITS.tokensInSentence + 1))).toThrow("limit of 50,000 tokens");
  const types = (count: number) => Array.from({ length: count }, (_, index) => `a B-T${index}\n`).join("");
  expect(parseCorpus(types(LIMITS.types)).sentences[0].spans).toHaveLength(500);
  expect(() => parseCorpus(types(LIMITS.types + 1))).toThrow("limit of 500 entity types");
});

test("a review finds rare and missing types, and dev sentences that are in train", () => {
  const sentences = (text: string) => parseCorpus(text).sentences;
  const enough = "Oslo B-LOC\n\n".repeat(10);
  expect(reviewCorpus(sentences(enough), sentences("Elm B-LOC\n"))).toEqual([]);
  expect(reviewCorpus(sentences(`${enough}Elm B-loc\n`), sentences("Ines B-PER\n\nOslo B-LOC\n"))).toEqual([
    expect.stringMatching(/fewer than 10 examples.*: loc \(1\)$/),
    expect.stringMatching(/missing from train.*PER \(1\)$/),
    expect.stringContaining("1 of 2, first at line 3"),
  ]);
});

describe("a file with no O", () => {
  const sheet = (outside: string) =>
    `Sentence #,Word,Tag\n1,Ines,PERSON\n1,left,${outside}\n1,Porto,LOCATION\n2,Rain,${outside}\n`;
  const expected = ["[Ines]PERSON left [Porto]LOCATION", "Rain"];

  test.each(["none", "-", "0"])("takes %s for it", (tag) => expect(read(sheet(tag))).toEqual(expected));
  test.each(["REST", "B-REST", ""])("is told that %j stands for it", (tag) => {
    expect(read(sheet(tag), { outsideTag: tag })).toEqual(expected);
  });
  test.each(["OTHER", "REST"])("is refused if %s may be a type", (tag) => {
    expect(() => read(sheet(tag))).toThrow("--outside-tag");
    expect(read(sheet(tag), { outsideTag: "O" })[1]).toBe(`[Rain]${tag}`);
  });
  test("may spell it in several ways", () => expect(read("a OTHER\nb Other.\nc B-CITY\n")).toEqual(["a b [c]CITY"]));
  test("is the only kind in which OTHER is no type", () => expect(read("a OTHER\nb O\n")).toEqual(["[a]OTHER b"]));
});

test("a word on a line of words may hold the separator", () => {
  expect(read("1/2/O of/O AC/DC/B-ORG\n")).toEqual(["1/2 of [AC/DC]ORG"]);
  const { sentences } = parseCorpus("a|N|O ||SYM|O b|N|B-X\n", { featureColumns: [2] });
  expect(sentences[0]).toMatchObject({ tokens: ["a", "|", "b"], columns: [["N", "SYM", "N"]] });
  expect(read("New York|B-LOC\nis|O\n")).toEqual(["[New York]LOC is"]);
});

test("a gloss in CoNLL-U is no tag", () => {
  const text = conllu(
    ["1", "Tengo", "Gloss=I-have"],
    ["2", "Oslo", "Translit=U-x|name=B-LOC"],
    ["3", "E", "MGloss=I-PL"],
  );
  expect(read(text)).toEqual(["Tengo [Oslo]LOC E"]);
});

test("IOE keeps its entities when read strictly", () => {
  const text = "Ines I-PER\nVale E-PER\nmet O\nOmar E-PER\n";
  expect(parseCorpus(text, { strict: true })).toMatchObject({ scheme: "ioe2", warnings: [] });
  expect(read(text, { strict: true })).toEqual(["[Ines Vale]PER met [Omar]PER"]);
});

test.each(["\t", " ", ","])(
  "rows of unequal length end in their tags, which only tabs show without a flag (%j)",
  (separator) => {
    const text = "3 名詞 数 * B-DAT\n月 名詞 一般 月 ガツ ガツ I-DAT\nに 助詞 格助詞 に ニ ニ O\n".replaceAll(
      " ",
      separator,
    );
    expect(read(text, { tagColumn: -1 })).toEqual(["[3 月]DAT に"]);
    if (separator === "\t") expect(read(text)).toEqual(["[3 月]DAT に"]);
    else expect(() => read(text)).toThrow("--tag-column");
  },
);

test.each([
  "I think that I left an e-mail for you, and then I went home.\nIt was late.\nPlan B was to wait for the train.\n",
  "When I was young, we lived by the sea, and I swam daily.\n\nLater on, I moved to a town, where I stayed.\n",
  "I left.\nThen I came back to the old house.\nSo did I\nAnd we all had tea.\n",
  "北京是中国的首都。\n上海很大。\n",
  "# Notes\n\nInes and/or Omar will go.\n",
])("prose is refused for having no labels: %j", (text) => expect(() => read(text)).toThrow("without labels"));

const fault = (name: string) => readFileSync(`test/fixtures/faults/${name}`);

test.each<[string, string, CorpusOptions?]>([
  ["ten-columns-hash.tsv", "Lot # 1 in [Porto]loc"],
  ["hipe-misc.tsv", "[Ines Vale]pers left [Porto]loc at 1 ."],
  ["hyphen-header.tsv", "[Ines]pers left [Porto]loc"],
  ["ragged-nested.conll", "She led [Elm Bank]ORG", { tagColumn: 2 }],
])("%s is read as %s", (name, expected, options) => expect(read(fault(name), options)).toEqual([expected]));

test.each([
  ["opennlp.train", "inline mark-up"],
  ["ragged-nested.conll", "--tag-column"],
])("%s is refused for %s", (name, cause) => expect(() => read(fault(name))).toThrow(cause));

test.each([
  ["a header over bare types", "TOKEN\tNE-COARSE\nInes\tPER\nleft\tO\nthe\tO\ncity\tO\n"],
  ["a document's name", "news\tInes\tB-PER\nnews\tleft\tO\nnews\tthe\tO\nnews\tcity\tO\n"],
  ["a note on one row", "token,tag,note\nInes,B-PER,check\nleft,O\nthe,O\ncity,O\n"],
  ["the same tags twice", "Ines B-PER B-PER\nleft O O\nthe O O\ncity O O\n"],
  ["guesses beside the named tags", "token,guess,label\nInes,B-X,B-PER\nleft,O,O\nthe,O,O\ncity,O,O\n"],
])("the columns are found despite %s", (_, text) => expect(read(text)).toEqual(["[Ines]PER left the city"]));

test("a line past the limit is refused before it is divided", () => {
  expect(() => read(`a O\n${"ab ".repeat(2e6)}`)).toThrow("line 2: this line passes the limit");
});
