import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
    // By default one core is left idle, which on two cores doubles the wait.
    maxWorkers: "100%",
    // Node reads extra certificates at every start, which the tests' thousands of processes would wait for.
    // Only the tests that run npm need them.
    env: { NODE_EXTRA_CA_CERTS: "", CA_CERTS_FOR_NPM: process.env.NODE_EXTRA_CA_CERTS ?? "" },
    // Generous, because no test is a test of speed and machines differ.
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
