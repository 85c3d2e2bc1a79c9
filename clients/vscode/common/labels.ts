import type { Excerpt, Lines } from "./protocol";

export function lineSpan({ startLine, endLine }: Lines): string {
  return startLine === endLine ? `${startLine}` : `${startLine}-${endLine}`;
}

/** `retry.py:10-14` */
export function shortLocation(lines: Lines): string {
  return `${lines.path.slice(lines.path.lastIndexOf("/") + 1)}:${lineSpan(lines)}`;
}

/** `src/retry.py:10-14`, after the repository and commit if the code is a published copy. */
export function fullLocation(excerpt: Excerpt): string {
  return `${origin(excerpt)}${excerpt.path}:${lineSpan(excerpt)}`;
}

/** What `shortLocation` leaves out. */
export function folderOf(excerpt: Excerpt): string {
  return origin(excerpt) + excerpt.path.slice(0, Math.max(0, excerpt.path.lastIndexOf("/")));
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

function origin({ repository, commit }: Excerpt): string {
  return repository ? `${repository}@${commit?.slice(0, 7)} ` : "";
}
