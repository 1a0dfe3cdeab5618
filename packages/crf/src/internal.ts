// What the other packages need and users do not. It is not part of the released interface.
export { strongestMoves } from "./loglinear/chains.js";
export { traceForward } from "./trace.js";
