// A model on the Hugging Face hub, kept in the user's cache folder. A file gets its name there only once it is whole.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "@backtag/corpus";
import envPaths from "env-paths";
import { openWhole, type Source, WEIGHTS } from "./files.js";

/** `OWNER/MODEL` or `MODEL`. The hub allows no "--", so a slash can be written that way in the name of a folder. */
export const HUB_NAME = /^(?!.*(--|\.\.))(\w[\w.-]{0,95}\/)?\w[\w.-]{0,95}$/;

const PARTIAL = ".partial";
/** A partial file that has not grown for this long was left by a process that was killed. */
const MILLISECONDS_UNTIL_ABANDONED = 600_000;
/** The hub answers 401 for a model that does not exist, so that it gives away no private names. */
const NOT_THERE = [401, 403, 404];

export interface DownloadReport {
  file: string;
  /** The cache folder that it goes to. */
  folder: string;
  bytes: number;
  /** Undefined if the server does not say. */
  size?: number;
}

export interface HubOptions {
  signal?: AbortSignal;
  onDownload?: (report: DownloadReport) => void;
}

export class HubModel implements Source {
  readonly endpoint = (process.env.HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/+$/, "");
  private readonly folder: string;

  /** `name` must match `HUB_NAME`. */
  constructor(
    private readonly name: string,
    private readonly options: HubOptions,
  ) {
    this.folder = join(envPaths("backtag", { suffix: "" }).cache, name.replace("/", "--"));
  }

  async open(file: string): Promise<object | undefined> {
    const path = join(this.folder, file);
    if (fs.existsSync(path)) {
      const cached = await openWhole(path, file);
      if (cached) return cached;
      fs.rmSync(path, { force: true });
    }
    const response = await this.request(file);
    if (!response) return undefined;
    await this.store(response, file);
    return openWhole(path, file);
  }

  async has(file: string): Promise<boolean> {
    if (fs.existsSync(join(this.folder, file))) return true;
    // The weights are downloaded last. Once they are cached, a file that is not cached is not on the hub either.
    if (fs.existsSync(join(this.folder, WEIGHTS))) return false;
    const response = await this.request(file);
    await response?.body?.cancel();
    return response !== undefined;
  }

  /** The response is undefined if the hub has no such file for this user. */
  private async request(file: string): Promise<Response | undefined> {
    const { endpoint, name, options } = this;
    if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
      throw new InputError(`HF_ENDPOINT must be an address such as https://huggingface.co, not "${endpoint}"`);
    }
    // `fetch` drops the token when it is redirected to another origin.
    const token = process.env.HF_TOKEN?.trim();
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    const address = `${endpoint}/${name}/resolve/main/${file}`;
    const response = await fetch(address, { headers, signal: options.signal }).catch((error) => {
      const cause = `there is no such folder or download, and ${endpoint} cannot be reached (${causeOf(error)})`;
      throw this.failure(`${cause}; connect to the network, set HF_ENDPOINT to a mirror, or give a model's folder`);
    });
    if (response.ok) return response;
    await response.body?.cancel();
    if (NOT_THERE.includes(response.status)) return undefined;
    throw this.failure(`${endpoint} answered with status ${response.status} for ${file}; try again later`);
  }

  /** Each download has a partial file of its own, so several can run at once. */
  private async store(response: Response, file: string): Promise<void> {
    const { folder, endpoint } = this;
    const path = join(folder, file);
    const partial = `${path}.${randomUUID()}${PARTIAL}`;
    const removePartial = (): void => fs.rmSync(partial, { force: true });
    try {
      fs.mkdirSync(folder, { recursive: true });
      removeAbandoned(folder);
      process.on("exit", removePartial);
      await pipeline(this.chunksOf(response, file), fs.createWriteStream(partial, { flush: true }));
      if (!(await openWhole(partial, file))) {
        throw this.failure(`the ${file} that ${endpoint} sent is cut short or damaged; try again`);
      }
      // Another download may have finished first, and a `Blob` cannot be read once its file is replaced.
      if (!fs.existsSync(path)) fs.renameSync(partial, path);
    } catch (error) {
      if (error instanceof InputError) throw error;
      if ((error as NodeJS.ErrnoException).syscall) {
        throw this.failure(`${file} cannot be written to ${folder} (${causeOf(error)}); check its space and rights`);
      }
      throw this.failure(`the download of ${file} from ${endpoint} was cut short (${causeOf(error)}); try again`);
    } finally {
      process.off("exit", removePartial);
      if (fs.existsSync(partial)) removePartial();
    }
  }

  private async *chunksOf({ headers, body }: Response, file: string): AsyncGenerator<Uint8Array> {
    // The length of a compressed response is not that of the file.
    const size = headers.has("content-encoding") ? undefined : Number(headers.get("content-length")) || undefined;
    let bytes = 0;
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      this.options.onDownload?.({ file, folder: this.folder, bytes, size });
      yield chunk;
    }
  }

  private failure(cause: string): unknown {
    const { signal } = this.options;
    return signal?.aborted ? signal.reason : new InputError(cause, { file: this.name });
  }
}

function causeOf(error: unknown): string {
  const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return message || String(code);
}

function removeAbandoned(folder: string): void {
  for (const name of fs.readdirSync(folder).filter((name) => name.endsWith(PARTIAL))) {
    const changedAt = fs.statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changedAt > MILLISECONDS_UNTIL_ABANDONED) fs.rmSync(join(folder, name), { force: true });
  }
}
