// Results go to standard output. Everything else goes to standard error.
import { fstatSync, writeFileSync } from "node:fs";

const SYSTEM_ERRORS = new Map([
  ["ENOENT", "no such file or folder"],
  ["EISDIR", "it is a folder, not a file"],
  ["ENOTDIR", "part of the path is not a folder"],
  ["EACCES", "permission denied"],
  ["EPERM", "permission denied"],
  ["EROFS", "the disk is read-only"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk quota is used up"],
  ["EFBIG", "it passes the limit on the size of a file"],
  ["ENAMETOOLONG", "the name is too long"],
]);

const target = fstatSync(1);
/** A device such as /dev/null is written as a file is. Pipes and terminals are streams. */
const isToFile = target.isFile() || (target.isCharacterDevice() && !process.stdout.isTTY);

/** Writes all of a result, or throws. The promise says when a pipe's reader has taken it. */
export function write(data: string | Uint8Array): Promise<unknown> {
  if (!isToFile) return new Promise((resolve) => process.stdout.write(data, resolve));
  try {
    // On a file, `process.stdout` overlooks a short write, which is how a full disk first shows itself.
    writeFileSync(1, data);
    return Promise.resolve();
  } catch (error) {
    throw Object.assign(error as Error, { path: "standard output" });
  }
}

/** Prints a result, and a line feed. */
export function print(text: string): void {
  write(`${printable(text)}\n`);
}

/** Prints the one object that `--json` promises. JSON has no infinity or NaN, so they are written as strings. */
export function printJson(result: object): void {
  const spell = (_: string, value: unknown): unknown =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  write(`${printableJson(JSON.stringify(result, spell))}\n`);
}

/** Tells the user something that is not the result. */
export function note(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

/** Replaces control characters, so that text from a file cannot steer the terminal or reverse a line. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  return text.replace(/(?!\r\n)[\x00-\x08\x0B-\x1F\x7F-\x9F\p{Bidi_Control}]/gu, "\uFFFD");
}

/** Escapes the control characters that `JSON.stringify` leaves, and those that some parsers take for line ends. */
function printableJson(json: string): string {
  return json.replace(
    /[\x7F-\x9F\u2028\u2029\p{Bidi_Control}]/gu,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Makes the control characters in this format's output safe to show. Columns and HTML cannot escape them without loss,
 * so those two formats are changed only on a terminal.
 */
export function escapeControls(output: string, format: string): string {
  if (format === "conll" || format === "html") return process.stdout.isTTY ? printable(output) : output;
  return format === "text" || format === "color" ? output : printableJson(output);
}

/** Turns anything that was thrown into a one-line message. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { code = "", path } = error as NodeJS.ErrnoException;
  const cause = SYSTEM_ERRORS.get(code);
  if (cause === undefined) return error.message;
  return path === undefined ? cause : `${path}: ${cause}`;
}

/** Writes a count with its noun, such as "1 file" or "2 files". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
