import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.worker } },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-eval": "error", "no-var": "error" },
  },
  {
    files: ["review/viewer/**", "web/verifier/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Text must stay text: use `el`." })),
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: "NewExpression[callee.name='URL']",
          message: "Only the Rust code resolves addresses.",
        },
      ],
    },
  },
  { files: ["web/*.js", "web/test/**"], languageOptions: { globals: globals.node } },
];
