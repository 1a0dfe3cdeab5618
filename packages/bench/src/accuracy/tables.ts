// The tables of accuracy. Each asks for the runs that it needs, and lays out whatever it is given.
import { recipeOf, takesVectors } from "@backtag/toolkit/internal";
import { DEFAULT_KIND, MODEL_KINDS, type ModelKind } from "@backtag/toolkit/settings";
import type { CorpusName } from "../places.js";
import { mean, round, total, withRange } from "../report.js";
import { ABLATIONS } from "./ablations.js";
import { CONFIDENCE_EDGES, type Outcome } from "./outcome.js";
import { PEER_EPOCHS, type Plan } from "./runs.js";

export interface TableFlags {
  only?: string[];
  seeds: number;
  firstSeed?: number;
  set?: Record<string, unknown>;
  peers?: boolean;
  peerEpochs: number;
}

export interface ResultTable {
  title: string;
  head: string[];
  rows: string[][];
  note: string;
}

/** The outcomes of some runs, or none unless all of them are there. */
export type Ask = (plans: Plan[]) => Outcome[];

interface Task {
  title: string;
  corpus: CorpusName;
  glove: boolean;
}

const TASKS: Record<string, Task> = {
  wikigold: { title: "WikiGold", corpus: "wikigold", glove: false },
  "wikigold-glove": { title: "WikiGold with GloVe", corpus: "wikigold", glove: true },
  wnut17: { title: "WNUT-17", corpus: "wnut17", glove: false },
  "wnut17-glove": { title: "WNUT-17 with GloVe", corpus: "wnut17", glove: true },
  "uner-zh": { title: "UNER Chinese", corpus: "uner-zh", glove: false },
  weibo: { title: "Weibo", corpus: "weibo", glove: false },
};

export const ROW_NAMES: string[] = [...Object.keys(TASKS), ...MODEL_KINDS, ...Object.keys(ABLATIONS)];

/** The names that `--only` picks, or the usual ones if it picks none of this sort. */
function pick(
  names: readonly string[],
  { only = [] }: TableFlags,
  usual: readonly string[] = names,
): readonly string[] {
  const picked = names.filter((name) => only.includes(name));
  return picked.length > 0 ? picked : usual;
}

function tasksOf(flags: TableFlags, usual?: string[]): Task[] {
  return pick(Object.keys(TASKS), flags, usual).map((name) => TASKS[name]);
}

/** The settings were chosen with seeds below this one. A run of a few sentences has its draw's number instead. */
const FIRST_SEED = 11;

function ours(
  { corpus, glove }: Task,
  { seeds, set, firstSeed = FIRST_SEED }: TableFlags,
  options: object = {},
  size?: number,
): Plan[] {
  const plan = {
    trainer: "backtag" as const,
    corpus,
    glove,
    options: { model: DEFAULT_KIND, ...options, ...set },
    size,
  };
  return Array.from({ length: seeds }, (_, i) => ({ ...plan, seed: i + (size ? 1 : firstSeed) }));
}

/** `lample` trains for as long as PyTorch does. */
function optionsOf(model: string): object {
  return model === "lample" ? { model, epochs: PEER_EPOCHS } : { model };
}

const tenths = (value: number): string => value.toFixed(1);
const testF1s = (outcomes: Outcome[]): number[] => outcomes.map(({ testF1 }) => testF1);
const devF1s = (outcomes: Outcome[]): number[] => outcomes.map(({ devF1 = Number.NaN }) => devF1);
const secondsOf = (outcomes: Outcome[]): number => mean(outcomes.map(({ seconds }) => seconds));
const f1Cell = (values: number[]): string => (values.length > 0 ? withRange(values, mean, tenths) : "failed");
const scoreCells = (outcomes: Outcome[]): string[] => [
  f1Cell(testF1s(outcomes)),
  outcomes.length > 0 ? round(secondsOf(outcomes)) : "",
];
const spread = ({ seeds }: TableFlags): string => (seeds > 1 ? `Mean of ${seeds} seeds, with the range.` : "One seed.");

function defaults(ask: Ask, flags: TableFlags): ResultTable {
  const { peers, peerEpochs } = flags;
  const rows = tasksOf(flags).map((task) => {
    const outcomes = ask(ours(task, flags));
    const cells = [task.title, f1Cell(devF1s(outcomes)), ...scoreCells(outcomes)];
    if (!peers) return cells;
    const plan = { corpus: task.corpus, glove: task.glove, seed: 1 };
    const crfsuite = task.glove ? ["", ""] : scoreCells(ask([{ ...plan, trainer: "crfsuite", options: {} }]));
    const pytorch = ask([{ ...plan, trainer: "pytorch", options: { epochs: peerEpochs } }]);
    return [...cells, ...crfsuite, ...scoreCells(pytorch), (secondsOf(outcomes) / secondsOf(pytorch)).toFixed(2)];
  });
  const ofPeers = [
    "CRFsuite",
    "Seconds",
    `PyTorch, ${peerEpochs} epochs`,
    `Seconds for ${PEER_EPOCHS}`,
    "Our share of that",
  ];
  const scaled = ` PyTorch ran ${peerEpochs} epochs, and its F1 is of those; its seconds are scaled to ${PEER_EPOCHS}.`;
  return {
    title: "The defaults",
    head: ["Corpus", "Dev F1", "Test F1", "Seconds", ...(peers ? ofPeers : [])],
    rows,
    note: spread(flags) + (peers ? ` The peers have one seed.${peerEpochs === PEER_EPOCHS ? "" : scaled}` : ""),
  };
}

function kinds(ask: Ask, flags: TableFlags): ResultTable {
  const tasks = tasksOf(flags, ["wikigold", "weibo"]);
  const cellsOf = (model: string, task: Task): string[] =>
    task.glove && !takesVectors(model as ModelKind) ? ["", ""] : scoreCells(ask(ours(task, flags, optionsOf(model))));
  return {
    title: "Every kind of model",
    head: ["Kind", ...tasks.flatMap(({ title }) => [`${title}, test F1`, "Seconds"])],
    rows: pick(MODEL_KINDS, flags).map((model) => [`\`${model}\``, ...tasks.flatMap((task) => cellsOf(model, task))]),
    note: spread(flags),
  };
}

function rules(ask: Ask, flags: TableFlags): ResultTable {
  const rows = tasksOf(flags, ["wikigold", "weibo"]).flatMap((task) =>
    pick(MODEL_KINDS, flags, ["bilstm-softmax", "bilstm-crf", "logistic", "feature-crf"]).map((model) => {
      // The kind's own default is not spelled out, so that the runs of `kinds` are used again.
      const usual = recipeOf(model as ModelKind).defaults?.trainWithRules ?? true;
      const [without, withRules] = [false, true].map((trainWithRules) =>
        ask(ours(task, flags, { model, ...(trainWithRules !== usual && { trainWithRules }) })),
      );
      const columns = [without.map(({ ruleFreeF1 = Number.NaN }) => ruleFreeF1), testF1s(without), testF1s(withRules)];
      return [task.title, `\`${model}\``, ...columns.map(f1Cell)];
    }),
  );
  const head = ["Test F1", "Kind", "No rules", "Rules in tagging", "Rules in training too"];
  return { title: "What the transitions and the rules add", head, rows, note: spread(flags) };
}

function ablations(ask: Ask, flags: TableFlags): ResultTable {
  const tasks = tasksOf(flags, ["wikigold", "wnut17", "uner-zh", "weibo"]);
  const scoresOf = (options: object): number[] =>
    tasks.map((task) => mean(devF1s(ask(ours(task, { ...flags, firstSeed: 1 }, options)))));
  const withMean = (values: number[]): number[] => [...values, mean(values)];
  const base = scoresOf({});
  const rows = pick(Object.keys(ABLATIONS), flags).map((name) => {
    const changes = scoresOf(ABLATIONS[name]).map((score, i) => score - base[i]);
    const signed = withMean(changes).map((change) => (change > 0 ? "+" : "") + tenths(change));
    return [`${name}: \`${JSON.stringify(ABLATIONS[name])}\``, ...signed];
  });
  return {
    title: "What each ingredient adds",
    head: ["Dev F1", ...tasks.map(({ title }) => title), "Mean"],
    rows: [["the defaults", ...withMean(base).map(tenths)], ...rows],
    note: `The change from the defaults, ${flags.seeds > 1 ? `as the mean of ${flags.seeds} seeds` : "with one seed"}.`,
  };
}

function sizes(ask: Ask, flags: TableFlags): ResultTable {
  const tasks = tasksOf(flags, ["wikigold", "wikigold-glove", "wnut17", "wnut17-glove", "weibo"]);
  const counts = [50, 200];
  const cellOf = (task: Task, size: number): string => f1Cell(testF1s(ask(ours(task, flags, {}, size))));
  return {
    title: "Test F1 by the number of labelled sentences",
    head: ["Corpus", ...counts.map(round)],
    rows: tasks.map((task) => [task.title, ...counts.map((size) => cellOf(task, size))]),
    note: `Mean of ${flags.seeds} draws, with the range. There is no dev set.`,
  };
}

function calibration(ask: Ask, flags: TableFlags): ResultTable {
  const tasks = tasksOf(flags);
  const byTask = tasks.map((task) => ask(ours(task, flags)));
  const rows = CONFIDENCE_EDGES.map((edge, bin) => {
    const sumOf = (outcomes: Outcome[], key: "entities" | "right" | "confidence"): number =>
      total(outcomes.map(({ bins }) => bins?.[bin][key] ?? 0));
    const shareOf = (outcomes: Outcome[], key: "right" | "confidence"): string => {
      const entities = sumOf(outcomes, "entities");
      return entities === 0 ? "" : `${((100 * sumOf(outcomes, key)) / entities).toFixed(0)}%`;
    };
    const cellOf = (outcomes: Outcome[]): string =>
      shareOf(outcomes, "right") && `${shareOf(outcomes, "right")} of ${sumOf(outcomes, "entities")}`;
    const all = byTask.flat();
    return [
      `${edge}–${CONFIDENCE_EDGES[bin + 1] ?? 1}`,
      shareOf(all, "confidence"),
      cellOf(all),
      ...byTask.map(cellOf),
    ];
  });
  return {
    title: "How many entities are right, by their confidence",
    head: ["Confidence", "Its mean", "All", ...tasks.map(({ title }) => title)],
    rows,
    note: `The test entities of the default model, over ${flags.seeds > 1 ? `${flags.seeds} seeds` : "one seed"}.`,
  };
}

function lample(ask: Ask, flags: TableFlags): ResultTable {
  const rows = tasksOf(flags, ["wikigold"]).map((task) => {
    const outcomes = ask(ours(task, flags, optionsOf("lample")));
    return [task.title, f1Cell(devF1s(outcomes)), ...scoreCells(outcomes)];
  });
  return {
    title: `\`lample\`, ${PEER_EPOCHS} epochs`,
    head: ["Corpus", "Dev F1", "Test F1", "Seconds"],
    rows,
    note: spread(flags),
  };
}

export const TABLES: Record<string, (ask: Ask, flags: TableFlags) => ResultTable> = {
  defaults,
  kinds,
  rules,
  ablations,
  sizes,
  calibration,
  lample,
};
