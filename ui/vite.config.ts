import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  server: { port: 5173, strictPort: true },
  build: {
    // The content security policy lets no font come from a data URL.
    assetsInlineLimit: 0,
    // Most of the code is loaded later, and must not restyle what is already drawn.
    cssCodeSplit: false,
  },
  test: {
    projects: [
      { extends: true, test: { name: "functions", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "components",
          include: ["src/**/*.test.tsx"],
          environment: "happy-dom",
          setupFiles: ["src/testing/setup.ts"],
          testTimeout: 60_000,
        },
      },
    ],
  },
});
