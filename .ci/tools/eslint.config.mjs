import js from "@eslint/js";
import globals from "globals";

// What tree-sitter gives a grammar.
const grammar = "alias blank choice field grammar optional prec repeat repeat1 seq token".split(" ");

export default [
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["**/grammar.js"],
    languageOptions: {
      sourceType: "module",
      globals: { ...globals.commonjs, ...Object.fromEntries(grammar.map((name) => [name, "readonly"])) },
    },
  },
];
