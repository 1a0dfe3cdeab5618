// Adam's update, as `moveByAdam` in src/nn/adam.ts has it.
import { at, flush, put, storeLanes } from "./lanes";

@inline function mix(old: v128, fresh: v128, keep: v128, take: v128): v128 {
  return f32x4.add(f32x4.mul(keep, old), f32x4.mul(take, fresh));
}

/** There is one for all the threads that share a memory, so only one of them may run Adam. */
const SETTING = memory.data(4);

/** V8 would splat a number afresh at each turn of a loop, but it leaves a load where it stands. */
@inline function splat(value: f32): v128 {
  store<f32>(SETTING, value);
  return v128.load32_splat(SETTING);
}

export function adam(
  weights: usize, gradient: usize, mean: usize, square: usize, size: i32,
  beta1: f64, beta2: f64, stepSize: f32, eps: f32, shrink: f32,
): void {
  const keepMean = splat(<f32>beta1), takeMean = splat(<f32>(1 - beta1));
  const keepSquare = splat(<f32>beta2), takeSquare = splat(<f32>(1 - beta2));
  const stepSizes = splat(stepSize), epsilons = splat(eps), shrinks = splat(shrink), smallest = splat(1e-35);
  for (let i = 0; i < size; i += 4) {
    const g = flush(at(gradient, i));
    const m = flush(mix(at(mean, i), g, keepMean, takeMean));
    const v = f32x4.pmax(mix(at(square, i), f32x4.mul(g, g), keepSquare, takeSquare), smallest);
    const step = f32x4.div(f32x4.mul(stepSizes, m), f32x4.add(f32x4.sqrt(v), epsilons));
    const moved = f32x4.sub(f32x4.mul(shrinks, at(weights, i)), step);
    if (size - i < 4) {
      storeLanes((mean + i) << 2, m, size - i), storeLanes((square + i) << 2, v, size - i), storeLanes((weights + i) << 2, moved, size - i);
      return;
    }
    put(mean, i, m), put(square, i, v), put(weights, i, moved);
  }
}
