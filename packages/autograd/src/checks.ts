// Checks of the numbers that users pass as options. Each returns its value.

export function checkCount(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 1) return value;
  throw new Error(`${name} must be a whole number from 1, not ${value}`);
}

export function checkRange(name: string, value: number, below: number = Infinity): number {
  if (value >= 0 && value < below) return value;
  throw new Error(`${name} must be at least 0${below < Infinity ? ` and below ${below}` : ""}, not ${value}`);
}
