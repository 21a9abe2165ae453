// Splits Gherkin into lines by their shape. Keywords depend on the file's language, so they are
// looked up in Rust. Every text has a parse, so tree-sitter never has to recover from an error.
//
// After a change, run `tree-sitter generate` in this folder and commit `src/parser.c`.

const BLANK = " \\t\\f\\v\\u00a0\\u2000-\\u200a\\u202f\\u3000\\ufeff";

// From a fence of three `mark`s to the next line that starts with the same fence.
const fenced = (mark) => {
  const content = `[^${mark}${BLANK}\\n][^\\n]*|${mark}{1,2}([^${mark}\\n][^\\n]*)?`;
  const fence = `${mark}{3}[^\\n]*`;
  return new RegExp(`${fence}(\\n[${BLANK}]*(${content})?)*\\n[${BLANK}]*${fence}`);
};

module.exports = grammar({
  name: "gherkin",

  extras: () => [new RegExp(`[${BLANK}\\n]`)],

  // The longest token wins, and among equals the first.
  rules: {
    document: ($) => repeat(choice($.comment, $.tags, $.row, $.doc_string, $.open_fence, $.text)),
    comment: () => /#[^\n]*/,
    tags: () => /@[^\n]*/,
    row: () => /\|[^\n]*/,
    doc_string: () => token(choice(fenced('"'), fenced("`"))),
    open_fence: () => /("""|```)[^\n]*/,
    text: () => new RegExp(`[^#@|${BLANK}\\n][^\\n]*`),
  },
});
