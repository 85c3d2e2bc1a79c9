/** Building elements. Strings always become text, never markup. */
export type Child = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  fill(node, ...children);
  return node;
}

export function fill(node: Element, ...children: Child[]): void {
  node.replaceChildren(...children.flatMap((child) => child || []));
}

export function icon(name: string): HTMLElement {
  const node = element("span", `codicon codicon-${name}`);
  node.ariaHidden = "true";
  return node;
}

export function button(
  className: string,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const node = element("button", className, ...children);
  node.onclick = onClick;
  return node;
}

export function iconButton(name: string, label: string, onClick: () => void): HTMLButtonElement {
  return labelled(button("icon", onClick, icon(name)), label);
}

/** A part of the page that is rebuilt only when its data changes, so that it keeps its state. */
export class Slot {
  private shown: unknown[] | undefined;

  constructor(readonly root: HTMLElement) {}

  update(data: unknown[], build: () => Child[]): void {
    if (!this.shown || data.some((value, index) => value !== this.shown?.[index])) {
      fill(this.root, ...build());
    }
    this.shown = data;
  }
}

export function labelled<Node extends HTMLElement>(node: Node, label: string): Node {
  node.title = node.ariaLabel = label;
  return node;
}
