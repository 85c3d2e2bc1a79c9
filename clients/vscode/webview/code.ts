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

/** The lines with their numbers, without the indentation that they share. Long ones wrap. */
export function excerptView({ text, path, startLine, part, cell }: Excerpt): HTMLElement {
  const lines = dedent(text.replace(/\n$/, "").split("\n"));
  const language = part === "diff" ? part : (cell?.language ?? path.split(/[./]/).at(-1) ?? "");
  const isFileText = !cell && (part ?? "file") === "file";
  const html = highlight(lines.join("\n"), language);
  const highlighted = html ? splitLines(html) : [];
  const cells = lines.flatMap((line, index) => {
    const number = element("span", "line-number");
    number.dataset.number = isFileText ? String(startLine + index) : "";
    const code = element("code", "", `${line}\n`);
    if (html) code.innerHTML = `${highlighted[index]}\n`;
    return [number, code];
  });
  return element("pre", "excerpt", ...cells);
}

/** A span may run over many lines, so each line closes those that are open and the next reopens them. */
function splitLines(html: string): string[] {
  const open: string[] = [];
  return html.split("\n").map((line) => {
    const reopened = open.join("");
    for (const [tag] of line.matchAll(/<[^>]+>/g)) {
      if (tag === "</span>") open.pop();
      else open.push(tag);
    }
    return reopened + line + "</span>".repeat(open.length);
  });
}

function dedent(lines: string[]): string[] {
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const shared = indents.reduce((a, b) => Math.min(a, b), indents[0] ?? 0);
  return lines.map((line) => line.slice(shared));
}
