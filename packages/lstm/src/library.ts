export { LstmCell, type LstmCellOptions, type LstmState } from "./cell.js";
export { BiLstm, Lstm, type LstmOptions, type LstmResult } from "./lstm.js";
