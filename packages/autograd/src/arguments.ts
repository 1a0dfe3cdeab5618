// JavaScript drops the arguments that a function has no parameter for. What users import refuses them instead.

type Callable = (...args: unknown[]) => unknown;

/**
 * A function or a class that refuses more than `most` arguments. `methods` gives that limit for each method of a class,
 * and those methods are changed in place.
 */
export function strict<Given extends object>(given: Given, most: number, methods: Record<string, number> = {}): Given {
  const { name, prototype } = given as Callable;
  for (const [method, limit] of Object.entries(methods)) {
    const value = limited(method, prototype[method], limit);
    Object.defineProperty(prototype, method, { value, writable: true, configurable: true });
  }
  const checked = limited(name, given as Callable, most);
  checked.prototype = prototype;
  if (prototype?.constructor === given) prototype.constructor = checked;
  return checked as Given;
}

function limited(name: string, original: Callable, most: number): Callable {
  function checked(this: unknown, ...args: unknown[]): unknown {
    if (args.length > 2 && isFromArrayMethod(args)) args.length -= 2;
    // A subclass without a constructor hands all its arguments on, even to `Module`, which takes none.
    const isHandedOn = most === 0 && new.target && new.target !== checked;
    if (args.length > most && !isHandedOn && args.slice(most).some((extra) => extra !== undefined)) {
      const limit = most === 0 ? "no arguments" : `at most ${most} argument${most === 1 ? "" : "s"}`;
      throw new Error(`${name} takes ${limit}, but was given ${args.length}`);
    }
    if (!new.target) return original.apply(this, args);
    return Reflect.construct(original, args, new.target === checked ? original : new.target);
  }
  return Object.defineProperty(checked, "name", { value: name });
}

/** `list.map(exp)` and `list.reduce(add)` end their arguments with an item, its index and the list. */
function isFromArrayMethod(args: unknown[]): boolean {
  const list = args[args.length - 1];
  const index = args[args.length - 2];
  return Array.isArray(list) && typeof index === "number" && index in list && Object.is(list[index], args.at(-3));
}
