/** A setting that holds while a function runs or, if the function is async, until its promise settles. */
export class Setting<Value> {
  /** The calls of `during` that have not ended, the latest last. */
  private readonly choices: { value: Value }[];

  constructor(value: Value) {
    this.choices = [{ value }];
  }

  get value(): Value {
    return this.choices[this.choices.length - 1].value;
  }

  during<Result>(value: Value, compute: () => Result): Result {
    const choice = { value };
    const end = (): unknown => this.choices.splice(this.choices.indexOf(choice), 1);
    let result: Result | undefined;
    this.choices.push(choice);
    try {
      result = compute();
      return result instanceof Promise ? (result.finally(end) as Result) : result;
    } finally {
      if (!(result instanceof Promise)) end();
    }
  }
}
