// From the files and folders that the user names to the files to read.
import fs from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "@backtag/corpus";
import { isSafetensors } from "@backtag/toolkit/internal";
import { bratPartnerOf } from "./files.js";
import { PAGE_START } from "./html.js";
import { note } from "./output.js";
import { identityOf, isLockOrTemporary, readFirstBytes } from "./saving.js";

/** The hidden files of Unix and Windows, and brat's configuration files. */
const HIDDEN = /^\.|^(Thumbs\.db|desktop\.ini|(annotation|visual|tools|kb_shortcuts)\.conf)$/i;

/** The backup and lock files of editors, patch and office programs. */
const BACKUP = /~$|\.(bak|backup|old|orig|rej|swp|tmp)$|^#.*#$|^~\$/i;
/** The names of files that document a corpus. */
const DESCRIPTION = /^(read_?me|licen[cs]e|copying|notice|changelog|citation)(\.(txt|cff|html|pdf))?$|\.(md|rst)$/i;

export interface ListOptions {
  /** Of a folder's brat pairs, list the texts. Otherwise a pair is listed as its .ann, however it was named. */
  isRaw?: boolean;
  /** Files that this run uses for something else, such as the model. They are left out of a folder's list. */
  except?: string[];
}

/** Lists each file once. A folder gives the files in it and below it, by name. */
export function listFiles(paths: string[], { isRaw = false, except = [] }: ListOptions = {}): string[] {
  // A folder may hold the file that our output is redirected to, and reading that file might never end.
  const redirected = [1, 2].filter((stream) => fs.fstatSync(stream).isFile()).map(identityOf);
  const skipped = new Set([...redirected, ...except.map(identityOf)]);

  const walk = (folder: string, ancestors: string[]): string[] => {
    // A symbolic link may point to a folder that is already being walked.
    const identity = identityOf(folder);
    if (ancestors.includes(identity)) return [];
    const names = fs.readdirSync(folder).filter((name) => !HIDDEN.test(name) && !isLockOrTemporary(name));
    const isBrat = names.some((name) => name.endsWith(".ann") && bratPartnerOf(join(folder, name)));
    return names.sort().flatMap((name) => {
      const path = join(folder, name);
      const stats = fs.statSync(path);
      if (stats.isDirectory()) return walk(path, [...ancestors, identity]);
      if (!stats.isFile() || skipped.has(identityOf(path)) || isEarlierOutput(path)) return [];
      if (bratPartnerOf(path)) return name.endsWith(isRaw ? ".txt" : ".ann") ? path : [];
      const reason = BACKUP.test(name) ? "it is a backup" : !isRaw && reasonToSkip(path, stats.size, isBrat);
      if (reason) note(`${path} was skipped: ${reason}`);
      return reason ? [] : path;
    });
  };

  const files = paths.flatMap((path) => {
    if (redirected.includes(identityOf(path))) throw new InputError("it is also this run's output", { file: path });
    if (!isFolder(path)) {
      return !isRaw && path.endsWith(".txt") ? (bratPartnerOf(path) ?? path) : path;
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

/** Says why a file is not part of a corpus, by its name or because it is empty. Other unreadable files stop the run. */
function reasonToSkip(path: string, size: number, isAmongBrat: boolean): string | undefined {
  if (DESCRIPTION.test(basename(path))) return "its name is that of a description";
  if (isAmongBrat && path.endsWith(".txt")) return "it lies among brat's files, and has no .ann";
  return size < 100 && fs.readFileSync(path, "utf8").trim() === "" ? "it is empty" : undefined;
}

/** Whether the file is a model, a checkpoint or a page that an earlier run wrote. */
function isEarlierOutput(path: string): boolean {
  const start = readFirstBytes(path);
  return isSafetensors(start) || start.toString().startsWith(PAGE_START);
}
