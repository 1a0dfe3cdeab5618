import { openModel } from "../io/models.js";
import { print, printJson } from "../io/output.js";
import { formatTable } from "../io/table.js";

const FEATURES_OF_TAG = 5;
const TRANSITIONS = 10;

/** `backtag inspect MODEL` */
export async function inspectModel(path: string, bytes: Uint8Array, { json }: { json?: boolean }): Promise<void> {
  const tagger = await openModel(bytes, path);
  const { settings, types, model } = tagger;
  const { vocabularies, columns, vectorSize, splitting, pretrained } = model.description;
  const transformer = pretrained && { name: pretrained.name, layers: pretrained.layers, size: pretrained.size };
  const sizes = {
    bytes: bytes.length,
    weights: model.parameters().reduce((total, { data }) => total + data.length, 0),
    columns,
    vectorSize,
  };
  const entries = Object.entries(vocabularies).map(([name, list]) => [name, list.length] as const);
  const { features } = tagger.strongest(FEATURES_OF_TAG);
  const { transitions } = tagger.strongest(TRANSITIONS);
  if (json) {
    const counts = { ...sizes, vocabularies: Object.fromEntries(entries) };
    printJson({
      ...settings,
      types,
      unit: splitting.unit,
      pretrained: transformer,
      sizes: counts,
      strongest: { features, transitions },
    });
    return;
  }
  const section = (title: string, rows: (readonly unknown[])[]): void => {
    if (rows.length > 0) print(`\n${title}\n${formatTable(rows.map(([name, value]) => [`  ${name}`, String(value)]))}`);
  };
  print(`A ${settings.model} model that reads ${splitting.unit} and finds ${types.join(", ")}.`);
  section("Pretrained transformer", Object.entries(transformer ?? {}));
  section("Sizes", Object.entries(sizes));
  section("Vocabularies", entries);
  section("Settings", Object.entries(settings));
  section(
    "Strongest features",
    features.map(({ tag, feature, weight }) => [`${tag}  ${feature}`, weight.toFixed(2)]),
  );
  section(
    "Strongest transitions",
    transitions.map(({ from, to, weight }) => [`${from} → ${to}`, weight.toFixed(2)]),
  );
}
