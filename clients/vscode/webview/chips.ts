/** The small labels for places, and for the other things that a question is about. */
import type { Chip } from "../common/messages";
import { type Child, element, icon } from "./dom";

const ICONS = { code: "code", file: "file", text: "terminal", changes: "git-compare" };

/** Where there is no room, the folders give way before the file's name does. */
export function pathView(label: string): HTMLElement {
  // A package's name, after the lines, may have slashes too.
  const cut = label.replace(/:\d.*/, "").lastIndexOf("/") + 1;
  const folder = element("span", "folder", label.slice(0, cut));
  return element("span", "path", folder, element("span", "name", label.slice(cut)));
}

export function chipContent({ kind, label }: Chip): Child[] {
  return [icon(ICONS[kind]), pathView(label)];
}
