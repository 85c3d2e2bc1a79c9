/** The list of files that opens after an `@` in the question box. */
import { pathView } from "./chips";
import { element, fill } from "./dom";
import { post } from "./host";

const MENTION = /(?<=^|\s)@(\S*)$/;

export class Mentions {
  readonly root = element("ul", "mentions");
  private offer = { query: "", paths: [] as string[] };
  private active = 0;
  private isDismissed = false;
  /** Enter came before the files for what had been typed. */
  private choosesFirst = false;

  constructor(
    private readonly input: HTMLTextAreaElement,
    private readonly edited: () => void,
  ) {
    this.root.id = "mentions";
    this.root.role = "listbox";
    this.root.ariaLabel = "Files";
    input.setAttribute("aria-controls", this.root.id);
    input.addEventListener("input", () => this.ask());
    input.addEventListener("blur", () => this.close());
  }

  show(query: string, paths: string[]): void {
    if (query !== this.query || this.isDismissed) return;
    this.offer = { query, paths };
    this.active = 0;
    if (this.choosesFirst) this.choose(paths[0]);
    else this.render();
  }

  /** Whether the key was for this list. */
  handle(key: string): boolean {
    const { query, paths } = this.offer;
    if (this.query === undefined) this.close();
    if (this.offer.paths.length === 0) return false;
    if (key === "Escape") {
      this.close();
    } else if (key === "Enter" || key === "Tab") {
      if (query === this.query) this.choose(paths[this.active]);
      else this.choosesFirst = true;
    } else if (key === "ArrowDown" || key === "ArrowUp") {
      this.active = (this.active + (key === "ArrowUp" ? paths.length - 1 : 1)) % paths.length;
      this.render();
    } else {
      return false;
    }
    return true;
  }

  private get query(): string | undefined {
    return MENTION.exec(this.input.value.slice(0, this.input.selectionStart))?.[1];
  }

  private ask(): void {
    const { query } = this;
    if (query === undefined) return this.close();
    this.isDismissed = this.choosesFirst = false;
    post({ type: "findFiles", query });
  }

  private choose(path: string | undefined): void {
    if (path) {
      const end = this.input.selectionStart;
      this.input.setRangeText(`${path} `, end - (this.query ?? "").length, end, "end");
      post({ type: "addFile", path });
      this.edited();
    }
    this.close();
  }

  private close(): void {
    this.offer = { query: "", paths: [] };
    this.isDismissed = true;
    this.render();
  }

  private render(): void {
    const rows = this.offer.paths.map((path, index) => {
      const row = element("li", "", pathView(path));
      row.id = `mention-${index}`;
      row.role = "option";
      row.ariaSelected = String(index === this.active);
      // Before the box loses the focus, which closes the list.
      row.onmousedown = (event) => {
        event.preventDefault();
        this.choose(path);
      };
      return row;
    });
    fill(this.root, ...rows);
    this.input.setAttribute("aria-activedescendant", rows[this.active]?.id ?? "");
  }
}
