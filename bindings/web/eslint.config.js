import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "site"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["page/library.js"],
    languageOptions: {
      globals: Object.fromEntries(["addToLibrary", "Module", "UTF8ToString", "_malloc", "HEAPU8", "HEAPU32"].map((name) => [name, "readonly"])),
    },
  },
);
