import { InputError } from "@backtag/corpus";

/** The checkpoint to resume from is damaged, or belongs to another run. */
export class CheckpointError extends InputError {}

/** The settings have made training overflow, so resuming would only do so again. */
export class DivergenceError extends InputError {
  constructor(epoch: number) {
    super(`training diverged in epoch ${epoch}: its numbers are no longer finite. Try a lower learning rate`);
  }
}
