// Reading --pretrained, and showing how its download goes.
import { findPretrainedWith } from "@backtag/toolkit/pretrained";
import { note } from "../io/output.js";
import { findPretrained } from "../pretrained/find.js";
import type { DownloadReport } from "../pretrained/hub.js";
import { TaskProgress } from "./progress.js";

/** Lets `train` and `crossValidate` find a transformer by its name. */
export function findPretrainedWithProgress(): void {
  findPretrainedWith(async (name, options) => {
    let current: { file: string; display: TaskProgress } | undefined;
    const onDownload = ({ file, folder, bytes, size }: DownloadReport): void => {
      if (!current) note(`Downloading ${name} to ${folder}.`);
      if (current?.file !== file) {
        current?.display.clear();
        const megabytes = size && size > 1e6 ? ` (${Math.round(size / 1e6)} MB)` : "";
        current = { file, display: new TaskProgress(`Fetching ${file}${megabytes}`) };
      }
      current.display.show(size ? bytes / size : 0);
    };
    return findPretrained(name, { ...options, onDownload }).finally(() => current?.display.clear());
  });
}
