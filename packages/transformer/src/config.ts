// The sizes of a transformer, and how to read them from a checkpoint's config.json.
import { describe } from "@backtag/autograd/internal";

const FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta"] as const;

/** Attention's memory grows with the square of a sequence's length, so a model that allows more still gets this. */
const LONGEST_SEQUENCE = 512;
const MOST_WEIGHTS = 1e9;

/** All that there is to know about a `Transformer` besides its weights. It is plain JSON. */
export interface TransformerConfig {
  family: (typeof FAMILIES)[number];
  /** How many numbers stand for each piece. */
  width: number;
  /** How many blocks are stacked. Lower it to use only the lower blocks of a checkpoint. */
  layers: number;
  /** How many attention heads divide the width among them. */
  heads: number;
  /** The width inside a block's feed-forward network. */
  innerWidth: number;
  /** How many word pieces have an embedding. */
  vocabularySize: number;
  /** How many positions have an embedding. */
  positions: number;
  /** The position of a sequence's first piece: 0 in BERT, and 2 in RoBERTa. */
  firstPosition: number;
  /** How many pieces fit in one sequence, with its two markers. */
  maxPieces: number;
  /** How many segments (token types) have an embedding. DistilBERT has none. Every piece is in the first. */
  segments: number;
  /** What the layer norms add to the variance. */
  eps: number;
}

/** Reads a parsed config.json. Throws if it describes a network that `Transformer` does not compute. */
export function readConfig(json: unknown): TransformerConfig {
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw new Error(`config.json must hold an object, not ${describe(json)}`);
  }
  const given = json as Record<string, unknown>;
  const family = FAMILIES.find((name) => name === given.model_type);
  if (!family) {
    const found = given.model_type == null ? "no model_type" : `the model_type ${describe(given.model_type)}`;
    throw new Error(`config.json has ${found}; the supported architectures are ${FAMILIES.join(", ")}`);
  }
  const isDistilled = family === "distilbert";
  const supported = {
    [isDistilled ? "activation" : "hidden_act"]: "gelu",
    position_embedding_type: "absolute",
    is_decoder: false,
    add_cross_attention: false,
    quantization_config: null,
    auto_map: null, // the model runs code of its own
  };
  for (const [key, value] of Object.entries(supported)) {
    if ((given[key] ?? value) === value) continue;
    const wanted = value === null ? "without it" : `where it is ${describe(value)}`;
    throw new Error(`${key} is ${describe(given[key])} in config.json, which is not supported; use a model ${wanted}`);
  }

  const count = (key: string, usual?: number): number => {
    const value = given[key] ?? usual;
    if (typeof value === "number" && Number.isInteger(value) && value >= 0) return value;
    throw new Error(`config.json must give ${key} as a whole number, not ${describe(value)}`);
  };
  const positions = count("max_position_embeddings");
  const firstPosition = family.endsWith("roberta") ? count("pad_token_id", 1) + 1 : 0;
  return checkConfig({
    family,
    width: count(isDistilled ? "dim" : "hidden_size"),
    layers: count(isDistilled ? "n_layers" : "num_hidden_layers"),
    heads: count(isDistilled ? "n_heads" : "num_attention_heads"),
    innerWidth: count(isDistilled ? "hidden_dim" : "intermediate_size"),
    vocabularySize: count("vocab_size"),
    positions,
    firstPosition,
    maxPieces: Math.min(positions - firstPosition, LONGEST_SEQUENCE),
    segments: isDistilled ? 0 : count("type_vocab_size", 2),
    eps: (given.layer_norm_eps ?? 1e-12) as number,
  });
}

/** Refuses sizes that do not fit together, or that are too large to hold in memory. Returns the config. */
export function checkConfig(config: TransformerConfig): TransformerConfig {
  if (!FAMILIES.includes(config?.family)) throw new Error("a transformer's config must come from readConfig(json)");
  const { width, layers, heads, innerWidth, vocabularySize, positions, firstPosition, segments, eps } = config;
  const check = (name: keyof TransformerConfig, least: number, most: number): void => {
    const size = config[name] as number;
    if (Number.isInteger(size) && size >= least && size <= most) return;
    throw new Error(`a transformer's ${name} must be a whole number from ${least} to ${most}, not ${describe(size)}`);
  };
  check("width", 1, 10_000);
  check("layers", 0, 100);
  check("heads", 1, width);
  check("innerWidth", 1, 100_000);
  check("vocabularySize", 1, 10_000_000);
  check("positions", 3, 100_000);
  check("firstPosition", 0, positions - 3);
  check("maxPieces", 3, positions - firstPosition);
  check("segments", 0, 1000);
  if (width % heads !== 0) throw new Error(`a transformer's width of ${width} cannot be divided among ${heads} heads`);
  if (typeof eps !== "number" || !(eps >= 0 && eps < 1)) {
    throw new Error(`a transformer's eps (layer_norm_eps) must be at least 0 and below 1, not ${describe(eps)}`);
  }
  const weights = width * (vocabularySize + positions + segments + layers * (4 * width + 2 * innerWidth));
  if (weights > MOST_WEIGHTS) {
    throw new Error(`a transformer may have a billion weights, and this has ${weights}; use a smaller model`);
  }
  return config;
}
