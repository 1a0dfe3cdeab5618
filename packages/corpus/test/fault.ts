import { readFileSync } from "node:fs";

/** The text of one of the small files that are easy to misread. */
export function fault(name: string) {
  return readFileSync(`test/fixtures/faults/${name}`, "utf8");
}
