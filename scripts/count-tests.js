// Prints the last line of .ci/run. Arguments: vitest's JSON report, vitest's exit status, and how many other steps failed.
import { existsSync, readFileSync } from "node:fs";

const [path, status, failedSteps] = process.argv.slice(2);
const report = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
const { numPassedTests: passed = 0, numFailedTests = 0, numPendingTests = 0, numTodoTests = 0 } = report;
// A test file that cannot be loaded, or a crash, fails the run without failing any one test.
const failed = Math.max(numFailedTests, status === "0" && passed > 0 ? 0 : 1) + Number(failedSteps);
const skipped = numPendingTests + numTodoTests;
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
process.exit(failed > 0 ? 1 : 0);
