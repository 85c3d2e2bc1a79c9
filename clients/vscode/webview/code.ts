/** Highlighted code. */
import hljs from "highlight.js/lib/common";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import elixir from "highlight.js/lib/languages/elixir";
import haskell from "highlight.js/lib/languages/haskell";
import scala from "highlight.js/lib/languages/scala";
import type { Excerpt } from "../common/protocol";
import { element } from "./dom";

// Longer text is shown plain, so that a strange file cannot stall the panel.
const HIGHLIGHT_LIMIT = 20_000;

for (const [name, language] of Object.entries({ dockerfile, elixir, haskell, scala })) {
  hljs.registerLanguage(name, language);
}

/** HTML for the code, escaped, or nothing if it is to be plain. `language` may be an extension. */
export function highlight(code: string, language: string): string {
  if (code.length > HIGHLIGHT_LIMIT || !hljs.getLanguage(language)) return "";
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}

/** The lines with their numbers, without the indentation that they share. */
export function excerptView(excerpt: Excerpt): HTMLElement {
  const lines = dedent(excerpt.text.replace(/\n$/, "").split("\n"));
  const text = lines.join("\n");
  const code = element("code", "", text);
  const html = highlight(text, excerpt.path.split(/[./]/).at(-1) ?? "");
  if (html) code.innerHTML = html;
  const numbers = element("span", "numbers", lines.map((_, n) => excerpt.startLine + n).join("\n"));
  numbers.ariaHidden = "true";
  return element("pre", "excerpt", numbers, code);
}

function dedent(lines: string[]): string[] {
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const shared = indents.reduce((a, b) => Math.min(a, b), indents[0] ?? 0);
  return lines.map((line) => line.slice(shared));
}
