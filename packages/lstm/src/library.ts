export { LstmCell, type LstmCellOptions, type LstmState } from "./cell.js";
export type { Sequences } from "./layer.js";
export { BiLstm, Lstm, type LstmOptions, type LstmResult } from "./lstm.js";
