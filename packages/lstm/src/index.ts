// `backtag/lstm` as users import it: the exports of library.ts, each with the most arguments that it takes.
import "@backtag/autograd/checked"; // for the methods that come from Module
import { strict } from "@backtag/autograd/internal";
import * as library from "./library.js";

export const LstmCell = strict(library.LstmCell, 1, { forward: 2 });
export const Lstm = strict(library.Lstm, 1, { forward: 3, outputs: 2, summaries: 2 });
export const BiLstm = strict(library.BiLstm, 1);
