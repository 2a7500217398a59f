import { defineConfig } from "vitest/config";

/** Tests that need Python, Redis or Chromium, or a process of their own. The others share their loaded modules. */
const FULL = "**/*.full.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "node",
          include: ["{src,test}/**/*.test.{ts,tsx}"],
          exclude: [FULL],
          isolate: false,
          unstubEnvs: true,
          testTimeout: 60_000,
        },
      },
      { test: { name: "full", include: [`{src,test}/${FULL}`], testTimeout: 300_000, hookTimeout: 300_000 } },
    ],
  },
});
