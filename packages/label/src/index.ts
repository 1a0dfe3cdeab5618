// The server of `backtag label`. The command gives it the pool, a way to replace files, and a thread to learn on.

export type { CallName, Item, Mark, Pin, ReplyOf, RequestOf, State } from "./protocol.js";
export { Learner, type RemoteLearner } from "./server/learner.js";
export type { PoolRecord } from "./server/pool.js";
export { serve } from "./server/serve.js";
export { Session } from "./server/session.js";
export { type Disk, Store } from "./server/store.js";
export { TypeList } from "./server/types.js";
