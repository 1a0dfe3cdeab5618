// `backtag/transformer` as users import it: the exports of library.ts, each with the most arguments that it takes.
import "@backtag/autograd/checked"; // for the methods that come from Module
import { strict } from "@backtag/autograd/internal";
import * as library from "./library.js";

export const Attention = strict(library.Attention, 2, { forward: 2 });
export const Block = strict(library.Block, 2, { forward: 2 });
export const Transformer = strict(library.Transformer, 2, { forward: 1 });
export const PieceTokenizer = strict(library.PieceTokenizer, 2, { piecesOf: 2 });
export const readConfig = strict(library.readConfig, 1);
export const readCheckpoint = strict(library.readCheckpoint, 2);
export const loadTransformer = strict(library.loadTransformer, 3);
export const tokenVectors = strict(library.tokenVectors, 4);
