import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  server: { port: 5173, strictPort: true },
  // The content security policy lets no font come from a data URL.
  build: { assetsInlineLimit: 0 },
});
