// Paths are from the folder above, where `npm run lint` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Build elements with h(), so that text stays text." }));

export default [
  { ignores: ["assets/vendor/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-restricted-properties": ["error", ...markup] } },
  { files: ["assets/**"], languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } } },
  { files: ["browser/**"], languageOptions: { globals: { ...globals.node, document: "readonly" } } },
];
