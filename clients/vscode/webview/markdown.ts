/** Answers are untrusted: HTML, images and links stay text, and only footnotes can be clicked. */
import MarkdownIt from "markdown-it";
import type { Reference } from "../common/protocol";
import { highlight } from "./code";
import { element, labelled } from "./dom";
import { copyButton } from "./host";

const MARKER = /\[\^(\d{1,6})\]/y;

const parser = new MarkdownIt({ html: false, linkify: false, highlight });
parser.disable(["link", "image", "autolink", "reference"]);
parser.inline.ruler.push("marker", (state, silent) => {
  MARKER.lastIndex = state.pos;
  const match = MARKER.exec(state.src);
  const references = state.env.footnotes as Reference[];
  const reference = match && references.find(({ number }) => number === Number(match[1]));
  if (!reference) return false;
  if (!silent) state.push("marker", "", 0).content = marker(reference).outerHTML;
  state.pos += match[0].length;
  return true;
});
parser.renderer.rules.marker = (tokens, index) => tokens[index]?.content ?? "";
// The content security policy forbids style attributes, which align a table's columns.
parser.renderer.rules.th_open = parser.renderer.rules.td_open = (tokens, index) => {
  const token = tokens[index]!;
  return `<${token.tag} class="${String(token.attrGet("style") ?? "").replace(":", "-")}">`;
};

export class MarkdownView {
  readonly root = element("div", "markdown");
  private blocks: string[] = [];

  /** Replaces only the blocks that changed, so a selection or focus survives the streaming. */
  update(markdown: string, references: Reference[]): void {
    const template = document.createElement("template");
    template.innerHTML = parser.render(markdown, { footnotes: references });
    const fresh = [...template.content.children];
    const blocks = fresh.map((block) => block.outerHTML);
    fresh.forEach((block, index) => {
      if (blocks[index] === this.blocks[index]) return;
      const wrapper = element("div", "block", block);
      wrapper.querySelectorAll("pre").forEach(addCopyButton);
      const old = this.root.children[index];
      if (old) old.replaceWith(wrapper);
      else this.root.append(wrapper);
    });
    while (this.root.children.length > blocks.length) this.root.lastElementChild?.remove();
    this.blocks = blocks;
  }
}

function marker(reference: Reference): HTMLElement {
  const node = element("a", `marker ${reference.state}`, String(reference.number));
  labelled(node, `Footnote ${reference.number}: ${reference.label}`).removeAttribute("title");
  node.dataset.number = String(reference.number);
  node.role = "link";
  node.tabIndex = 0;
  // The word joiner keeps the marker on the line of the word before it.
  return element("span", "markers", "\u2060", node);
}

function addCopyButton(pre: HTMLPreElement): void {
  const wrapper = element("div", "fence");
  pre.replaceWith(wrapper);
  wrapper.append(
    pre,
    copyButton("Copy code", () => ({ type: "copy", text: pre.textContent ?? "" })),
  );
}
