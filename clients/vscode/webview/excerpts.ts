/** References and passages: as rows, and as the preview of a footnote. */
import type { Passage, Reference } from "../common/protocol";
import { excerptView } from "./code";
import { pathView } from "./chips";
import { button, type Child, element, fill, icon, iconButton } from "./dom";

const CHANGED = "This code has changed since the answer. This is what was cited.";
const MARGIN = 8;
const SHOW_DELAY_MS = 200;
const HIDE_DELAY_MS = 200;

type Item = Reference | Passage;

/** A click opens the lines. The arrow shows them in place. */
export function excerptRow(
  item: Item,
  open: () => void,
  expanded = false,
  more?: Child,
): HTMLElement {
  const link = button("location", open, ...heading(item));
  link.title = [item.label, "reason" in item && item.reason].filter(Boolean).join("\n");
  const code = element("div", "code");
  const show = (visible: boolean) => {
    toggle.ariaExpanded = String(visible);
    fill(toggle, icon(visible ? "chevron-down" : "chevron-right"));
    fill(code, ...(visible ? body(item) : []));
  };
  const toggle = iconButton("chevron-right", `Show the code of ${item.label}`, () =>
    show(toggle.ariaExpanded !== "true"),
  );
  show(expanded);
  return element("li", "", element("div", "row", link, more, toggle), code);
}

function heading(item: Item): Child[] {
  const badge = "state" in item && item.state === "changed" && (item.gone ? "gone" : "changed");
  return [
    "number" in item && element("span", `number ${item.state}`, String(item.number)),
    item.origin === "commit" ? element("span", "name wrapped", item.label) : pathView(item.label),
    badge && element("span", "badge", badge),
    "reason" in item && element("span", "detail", item.reason),
  ];
}

function body(item: Item): Child[] {
  return [
    "state" in item && item.state === "changed" && element("p", "stale", CHANGED),
    excerptView(item),
  ];
}

class Preview {
  private readonly root = element("div", "preview");
  private timer: number | undefined;
  private marker: HTMLElement | undefined;

  constructor() {
    this.root.id = "preview";
    this.root.role = "tooltip";
    this.root.onmouseenter = () => clearTimeout(this.timer);
    this.root.onmouseleave = () => this.hideSoon();
  }

  get visible(): boolean {
    return this.root.isConnected;
  }

  /** Its code, for the keys that scroll. */
  get scroller(): Element | null {
    return this.visible ? this.root.querySelector(".excerpt") : null;
  }

  showSoon(marker: HTMLElement, reference: Reference): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.show(marker, reference), SHOW_DELAY_MS);
  }

  hideSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.hide(), HIDE_DELAY_MS);
  }

  hide(): void {
    clearTimeout(this.timer);
    this.marker?.removeAttribute("aria-describedby");
    this.root.remove();
  }

  /** Keeps the preview beside its marker as the page scrolls, on the side with room for it. */
  place(): void {
    if (!this.visible || !this.marker) return;
    const { top, bottom } = this.marker.getBoundingClientRect();
    if (!this.marker.isConnected || bottom < 0 || top > innerHeight) return this.hide();
    const [above, below] = [top - 2 * MARGIN, innerHeight - bottom - 2 * MARGIN];
    const { style } = this.root;
    style.maxHeight = "";
    const goesBelow = this.root.offsetHeight <= below || below >= above;
    style.maxHeight = `${goesBelow ? below : above}px`;
    style.top = `${goesBelow ? bottom + MARGIN / 2 : top - MARGIN / 2 - this.root.offsetHeight}px`;
  }

  private show(marker: HTMLElement, reference: Reference): void {
    this.hide();
    this.marker = marker;
    marker.setAttribute("aria-describedby", this.root.id);
    const link = button("location", () => marker.click(), ...heading(reference));
    fill(this.root, link, ...body(reference));
    document.body.append(this.root);
    this.place();
  }
}

export const preview = new Preview();
