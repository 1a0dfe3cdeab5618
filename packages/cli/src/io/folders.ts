// From the files and folders that the user names to the files to read.
import fs from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "@backtag/corpus";
import { isSafetensors } from "@backtag/toolkit/internal";
import { partnerOf } from "./files.js";
import { PAGE_START } from "./html.js";
import { note } from "./output.js";
import { identityOf, isScratch, startOf } from "./saving.js";

/** What Unix and Windows hide, and the settings that brat keeps among its documents. */
const HIDDEN = /^\.|^(Thumbs\.db|desktop\.ini|(annotation|visual|tools|kb_shortcuts)\.conf)$/i;

/** What editors, patches and office programs leave beside a file. */
const BACKUP = /~$|\.(bak|backup|old|orig|rej|swp|tmp)$|^#.*#$|^~\$/i;
/** What comes with a corpus to describe it. */
const DESCRIPTION = /^(read_?me|licen[cs]e|copying|notice|changelog|citation)(\.(txt|cff|html|pdf))?$|\.(md|rst)$/i;

export interface ListOptions {
  /** Of a folder's brat pairs, list the texts. Otherwise a pair is listed as its .ann, however it was named. */
  isRaw?: boolean;
  /** Files that have another part in this run, and so are left out of a folder. */
  except?: string[];
}

/** Lists each file once. A folder gives the files in it and below it, by name. */
export function listFiles(paths: string[], { isRaw = false, except = [] }: ListOptions = {}): string[] {
  // The shell has made these files before we look, and reading one could go on for ever.
  const redirected = [1, 2].filter((stream) => fs.fstatSync(stream).isFile()).map(identityOf);
  const skipped = new Set([...redirected, ...except.map(identityOf)]);

  const walk = (folder: string, above: string[]): string[] => {
    // A link may lead back up.
    const identity = identityOf(folder);
    if (above.includes(identity)) return [];
    const names = fs.readdirSync(folder).filter((name) => !HIDDEN.test(name) && !isScratch(name));
    const isBrat = names.some((name) => name.endsWith(".ann") && partnerOf(join(folder, name)));
    return names.sort().flatMap((name) => {
      const path = join(folder, name);
      const stats = fs.statSync(path);
      if (stats.isDirectory()) return walk(path, [...above, identity]);
      if (!stats.isFile() || skipped.has(identityOf(path)) || isOurs(path)) return [];
      if (partnerOf(path)) return name.endsWith(isRaw ? ".txt" : ".ann") ? path : [];
      const reason = BACKUP.test(name) ? "it is a backup" : !isRaw && whyNoCorpus(path, stats.size, isBrat);
      if (reason) note(`${path} was skipped: ${reason}`);
      return reason ? [] : path;
    });
  };

  const files = paths.flatMap((path) => {
    if (redirected.includes(identityOf(path))) throw new InputError("it is also this run's output", { file: path });
    if (!isFolder(path)) {
      return !isRaw && path.endsWith(".txt") ? (partnerOf(path) ?? path) : path;
    }
    const found = walk(path, []);
    if (found.length === 0) throw new InputError("there is no file to read in this folder", { file: path });
    return found;
  });
  return [...new Map(files.map((file) => [identityOf(file), file])).values()];
}

export function isFolder(path: string): boolean {
  return path !== "-" && fs.statSync(path).isDirectory();
}

/** Only a file's name or its emptiness excuses it. Any other file that cannot be read has to stop the run. */
function whyNoCorpus(path: string, size: number, isAmongBrat: boolean): string | undefined {
  if (DESCRIPTION.test(basename(path))) return "its name is that of a description";
  if (isAmongBrat && path.endsWith(".txt")) return "it lies among brat's files, and has no .ann";
  return size < 100 && fs.readFileSync(path, "utf8").trim() === "" ? "it is empty" : undefined;
}

/** Whether it is a model, a checkpoint or a page that an earlier run wrote. */
function isOurs(path: string): boolean {
  const start = startOf(path);
  return isSafetensors(start) || start.toString().startsWith(PAGE_START);
}
