export { type LoadOptions, loadTransformer, readCheckpoint } from "./checkpoint.js";
export { readConfig, type TransformerConfig } from "./config.js";
export { Attention, Block, Transformer } from "./model.js";
export { PieceTokenizer } from "./pieces.js";
export { type TokenVectorOptions, tokenVectors } from "./token-vectors.js";
