import js from "@eslint/js";
import globals from "globals";

const browserCode = [
  "edge/pages/**",
  "origin/console/**",
  "examples/shop/static/**",
  "edge/entry.js",
  "edge/src/**",
];

export default [
  { ignores: ["target/", "edge/build/", "edge/public/static/", ".dev/", "**/.wrangler/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: browserCode, languageOptions: { globals: globals.node } },
  // Tests also hold functions that run inside the page.
  { files: [...browserCode, "tests/browser/**"], languageOptions: { globals: globals.browser } },
  {
    files: browserCode,
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from merchants and buyers must stay text. Build nodes instead.",
        })),
      ],
    },
  },
];
