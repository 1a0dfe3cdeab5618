// Lets `npm start` and `npm test` work alone on a fresh clone: installs if that is needed, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// npm writes this file at the end of an install.
const isInstalled = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");
// An install ends with the build. The shell is for Windows, where npm is a batch file.
const { status } = spawnSync(isInstalled ? "npm run build" : "npm ci --include=dev", { shell: true, stdio: "inherit" });
process.exit(status ?? 1);
