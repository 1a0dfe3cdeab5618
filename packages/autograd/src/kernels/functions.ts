// What each elementwise kernel does to one number, or to a pair or a triple.

export const FUNCTIONS = {
  copy: (x) => x,
  neg: (x) => -x,
  abs: (x) => Math.abs(x),
  sign: (x) => Math.sign(x),
  sqrt: (x) => Math.sqrt(x),
  relu: (x) => Math.max(x, 0),
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  maximum: (a, b) => Math.max(a, b),
  minimum: (a, b) => Math.min(a, b),
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  gt: (a, b) => Number(a > b),
  ge: (a, b) => Number(a >= b),
  where: (condition, a, b) => (condition !== 0 ? a : b),
  exp: (x) => Math.exp(x),
  log: (x) => Math.log(x),
  log1p: (x) => Math.log1p(x),
  logaddexp: (a, b) => Math.max(a, b) + Math.log1p(Math.exp(a === b ? 0 : -Math.abs(a - b))),
  tanh: (x) => Math.tanh(x),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  gelu: (x) => x * normalBelow(x),
  geluSlope: (x) => normalBelow(x) + (Math.abs(x) === Infinity ? 0 : x * normalDensity(x)),
  sin: (x) => Math.sin(x),
  cos: (x) => Math.cos(x),
  // JavaScript alone makes NaN of 1 ** NaN and of (±1) ** ±Infinity.
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
} satisfies Record<string, (a: number, b: number, c: number) => number>;

export type ElementwiseName = keyof typeof FUNCTIONS;

function normalDensity(x: number): number {
  return Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
}

/** Φ(x) = ½ + Φ′(x) · (x + x³/3 + x⁵/(3·5) + …), to within 1e-15. */
function normalBelow(x: number): number {
  if (!(Math.abs(x) < 8)) return x > 0 ? 1 : 0;
  let sum = x;
  for (let term = x, n = 3; Math.abs(term) > 1e-17 * Math.abs(sum); n += 2) {
    term *= (x * x) / n;
    sum += term;
  }
  return 0.5 + normalDensity(x) * sum;
}
