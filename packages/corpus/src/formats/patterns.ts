// Regular expressions in a list of names. They are written between slashes: `/\d{5}/`.
import type { Draft } from "./draft.js";

/** A name such as `/r/pics` has other letters after its last slash, and no backslash or bracket. */
const PATTERN = /^\/(.+)\/([gimsu]*)$|^\/(.*[\\[].*)\/([a-z]+)$/;

/** A pattern and its type on one line. It is not cut into cells, since a pattern may hold any separator. */
export const PATTERN_LINE: RegExp = /^ *(\/[^\t\n]+\/[gimsu]*)(?:[\t,;| ]+([^\s/,;|"]+))?[\t,;| ]*$/;

/** The regular expression that a name stands for, if it stands for one. */
export function patternOf(text: string, draft: Draft): RegExp | undefined {
  const [source, flags] =
    PATTERN.exec(text)
      ?.slice(1)
      .filter((part) => part !== undefined) ?? [];
  if (source === undefined) {
    const isBare = /\\[dwsb]|\[(?:a-z|A-Z|0-9)/.test(text);
    if (isBare) draft.warn("names that look like regular expressions are plain text unless they are between slashes");
    return undefined;
  }
  // Other languages let any mark be escaped, as in `\@`. With Unicode, JavaScript takes only the mark's code.
  const portable = source.replace(/\\(.)/g, (whole, mark) =>
    /[ !"#%&',:;<=>@_`~-]/.test(mark) ? `\\x${mark.charCodeAt(0).toString(16)}` : whole,
  );
  try {
    return new RegExp(portable, `${flags.replace("u", "")}u`);
  } catch (error) {
    const reason = (error as Error).message.split(": ").at(-1);
    return draft.fail(`${text} is not a regular expression as JavaScript writes them: ${reason}`);
  }
}
