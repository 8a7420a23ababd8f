import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

// The built page loads nothing remote and runs no inline script. Vite's own dev server needs both.
const contentPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    {
      tag: "meta",
      attrs: {
        "http-equiv": "Content-Security-Policy",
        content: "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'",
      },
    },
  ],
};

export default defineConfig({
  plugins: [react(), contentPolicy],
  build: { assetsInlineLimit: 0, cssCodeSplit: false, license: { fileName: "licences.md" } },
});
