// The entity types in their order, and their former names. A small file keeps them, since some have no entity yet.
import { existsSync, readFileSync } from "node:fs";
import { InputError } from "@backtag/toolkit";
import { refuseUnless } from "./checks.js";
import { type Disk, refuseIfUnsaved } from "./store.js";

/** The most types that `train` takes. */
const MOST_TYPES = 500;

export class TypeList {
  names: string[] = [];
  /**
   * Maps former names to current names. A list of names, an older model, another tab or the command line may still use
   * a former name.
   */
  private renamed = new Map<string, string>();

  constructor(
    private readonly path: string,
    private readonly disk: Pick<Disk, "replace">,
  ) {
    if (!existsSync(path)) return;
    try {
      const { types, renamed } = JSON.parse(readFileSync(path, "utf8"));
      this.names = types.map((name: string) => name.trim());
      this.renamed = new Map(renamed);
    } catch {
      throw new InputError("it is not a list of types that backtag wrote; move it away", { file: path });
    }
  }

  /** What a type is called now. */
  current(name: string): string {
    return this.names.includes(name) ? name : (this.renamed.get(name) ?? name);
  }

  /** Adds the names that are new. */
  add(names: readonly string[]): void {
    const all = [...this.names];
    for (const name of names) if (!all.includes(name)) all.push(checkName(name, all));
    refuseUnless(all.length <= MOST_TYPES, `There can be at most ${MOST_TYPES} types.`);
    if (all.length > this.names.length) this.save(all, this.renamed);
  }

  /** `changeAnswers` saves the answers under the new name. If it fails, the type keeps its old name. */
  rename(from: string, to: string, changeAnswers: () => void): void {
    const { names, renamed } = this;
    refuseUnless(names.includes(from), `There is no type called ${from}.`);
    checkName(
      to,
      names.filter((name) => name !== from),
    );
    const swap = (name: string): string => (name === from ? to : name);
    const former = [...renamed].map(([old, name]): [string, string] => [old, swap(name)]);
    this.save(names.map(swap), new Map([...former, [from, to]]));
    try {
      changeAnswers();
    } catch (error) {
      [this.names, this.renamed] = [names, renamed];
      this.save(names, renamed);
      throw error;
    }
  }

  private save(types: string[], renamed: Map<string, string>): void {
    refuseIfUnsaved(() => this.disk.replace(this.path, `${JSON.stringify({ types, renamed: [...renamed] })}\n`));
    [this.names, this.renamed] = [types, renamed];
  }
}

function checkName(name: string, others: readonly string[]): string {
  const isPlain = /^[^\p{Cc}]{1,100}$/u.test(name) && name === name.trim();
  refuseUnless(isPlain, "A type's name needs 1 to 100 characters on one line, with no space at either end.");
  refuseUnless(!/^(O$|[BIESLU]-)/.test(name), `${name} would be read as a tag. Choose a name such as PERSON.`);
  const keyOf = (type: string): string => type.normalize("NFKC").toLowerCase();
  const same = others.find((other) => keyOf(other) === keyOf(name));
  refuseUnless(same === undefined, `There is a type called ${same} already.`);
  return name;
}
