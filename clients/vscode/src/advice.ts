/** The server names its settings as a shell does. Here they get VS Code's names, and buttons. */
import type { Advice, Remedy } from "../common/messages";
import { KEYS } from "./keys";
import { SETTINGS, variableOf } from "./settings";

const NAME = /\b(?:footnote\.)?[A-Za-z]\w*/g;

export function advise(message: string): Advice {
  const remedies = new Map<string, Remedy>();
  const text = message.replace(NAME, (name) => {
    const found = keyNamed(name) ?? settingNamed(name);
    if (found) remedies.set(found.remedy.label, found.remedy);
    return found?.text ?? name;
  });
  return { text: text.replace(/(?<=^|\. )your /g, "Your "), remedies: [...remedies.values()] };
}

function keyNamed(name: string) {
  const key = KEYS.find(({ variable }) => variable === name);
  if (!key) return undefined;
  const remedy: Remedy = { label: key.button, command: "setKeys", argument: name };
  return { text: `your ${key.label}`, remedy };
}

function settingNamed(name: string) {
  // A name of one word, such as "model", is far more often just a word.
  const setting = SETTINGS.find(
    (each) =>
      [`footnote.${each}`, variableOf(each)].includes(name) ||
      (each === name && /[A-Z]/.test(name)),
  );
  if (!setting) return undefined;
  const id = `footnote.${setting}`;
  const remedy: Remedy = { label: `Open ${id}`, command: "openSetting", argument: id };
  // A variable that is set may be the very thing to mend.
  return { text: name === variableOf(setting) && !process.env[name] ? id : name, remedy };
}
