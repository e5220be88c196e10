import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([".tools", "dist", "target", "e2e/test-results"]),
  js.configs.recommended,
  { files: ["public/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["public/boot.js"], languageOptions: { ecmaVersion: 5, sourceType: "script" } },
  { files: ["public/service-worker.js"], languageOptions: { globals: { ...globals.serviceworker, BUILD: "readonly" } } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
