/** The question box. */
import type { DraftView } from "../common/messages";
import { chipContent, pathView } from "./chips";
import { button, element, fill, icon, iconButton, labelled } from "./dom";
import { commandButton, host, post } from "./host";
import { Mentions } from "./mentions";

export class Composer {
  readonly root = element("div", "composer");
  private readonly input = element("textarea");
  readonly mentions = new Mentions(this.input, () => this.render());
  private readonly selection = button("chip", () => this.tell({ type: "toggleSelection" }));
  private readonly chips = element("span", "added");
  private readonly model = commandButton("model", { label: "", command: "chooseModel" });
  private readonly send = iconButton("send", "Ask (Enter)", () => this.submit());
  private readonly stop = iconButton("debug-stop", "Stop (Escape)", () =>
    this.tell({ type: "stop" }),
  );
  private draft: DraftView | undefined;
  private busy = false;
  private isFollowUp = false;

  constructor() {
    this.input.rows = 1;
    this.input.ariaLabel = "Question";
    this.input.value = host.getState()?.draft ?? "";
    this.input.oninput = () => this.render();
    this.input.onkeydown = (event) => this.onKey(event);
    const subjects = element("div", "subjects", this.selection, this.chips);
    const controls = element("div", "controls", subjects, this.model, this.send, this.stop);
    this.root.append(this.mentions.root, this.input, controls);
  }

  /** A suggestion is selected, so that typing replaces it. */
  focus(suggestion?: string): void {
    if (suggestion && !this.input.value) {
      this.setText(suggestion);
      this.input.select();
    }
    this.input.focus();
  }

  setDraft(draft: DraftView): void {
    const { selection, withSelection, chips, model, modelIsChosen } = (this.draft = draft);
    this.selection.hidden = selection === null;
    this.selection.ariaPressed = String(withSelection);
    labelled(this.selection, `Ask about ${selection}`);
    fill(
      this.selection,
      icon(withSelection ? "code" : "add"),
      pathView(selection ?? ""),
      withSelection && icon("close"),
    );
    const removable = chips.map((chip, index) => {
      const remove = () => this.tell({ type: "removeChip", index });
      const node = button("chip", remove, ...chipContent(chip), icon("close"));
      return labelled(node, `Remove ${chip.label}`);
    });
    fill(this.chips, ...removable);
    this.model.hidden = model === null;
    this.model.classList.toggle("chosen", modelIsChosen);
    labelled(this.model, `Model for the next question: ${model}`);
    fill(this.model, element("span", "name", model?.replace(/^claude-/, "")), icon("chevron-down"));
    this.render();
  }

  setConversation(busy: boolean, isFollowUp: boolean): void {
    // The Stop button is about to be hidden.
    if (!busy && document.hasFocus() && document.activeElement === this.stop) this.input.focus();
    this.busy = busy;
    this.isFollowUp = isFollowUp;
    this.render();
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing || event.shiftKey) return;
    const last = this.draft?.lastQuestion;
    if (this.mentions.handle(event.key)) {
      event.stopPropagation();
    } else if (event.key === "Enter") {
      this.submit();
    } else if (event.key === "ArrowUp" && !this.input.value && last) {
      this.setText(last);
      post({ type: "recall" });
    } else {
      return;
    }
    event.preventDefault();
  }

  private submit(): void {
    const question = this.input.value.trim();
    if (!question || this.busy) return;
    this.setText("");
    this.tell({ type: "ask", question });
  }

  /** The control that was used may go away, so the keyboard returns to the box. */
  private tell(message: Parameters<typeof post>[0]): void {
    post(message);
    this.input.focus();
  }

  private setText(text: string): void {
    this.input.value = text;
    this.render();
  }

  private render(): void {
    const { withSelection, selection, chips = [] } = this.draft ?? {};
    if (withSelection && selection) this.input.placeholder = "Ask about this code";
    else if (chips.length > 0) this.input.placeholder = "Ask about this";
    else if (this.isFollowUp) this.input.placeholder = "Ask a follow-up";
    else this.input.placeholder = "Ask about the workspace, or @ a file";
    this.send.hidden = this.busy;
    this.send.disabled = !this.input.value.trim();
    this.stop.hidden = !this.busy;
    host.setState({ draft: this.input.value });
  }
}
