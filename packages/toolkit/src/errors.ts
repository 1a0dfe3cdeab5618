import { InputError } from "@backtag/corpus";

/** The checkpoint to resume from is damaged, or belongs to another run. */
export class CheckpointError extends InputError {}

/** Training has met a number that is not finite, and resuming would only meet it again. */
export class DivergenceError extends InputError {
  constructor(epoch: number, cause: Error, areWeightsHuge: boolean) {
    const advice = areWeightsHuge ? ". The weights have grown huge, as they do when the learning rate is too high" : "";
    super(`training diverged in epoch ${epoch}: ${cause.message}${advice}`);
    this.cause = cause;
  }
}
