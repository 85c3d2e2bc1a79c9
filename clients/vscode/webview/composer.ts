/** The question box. */
import { button, element, fill, icon, iconButton, labelled } from "./dom";
import { host, post } from "./host";

export class Composer {
  readonly root = element("div", "composer");
  private readonly input = element("textarea");
  private readonly chip = button("chip", () => this.focus(!this.withSelection));
  private readonly send = iconButton("send", "Ask (Enter)", () => this.submit());
  private readonly stop = iconButton("debug-stop", "Stop (Escape)", () => post({ type: "stop" }));
  private selection: string | null = null;
  private withSelection = false;
  private busy = false;
  private lastQuestion: string | undefined;

  constructor() {
    this.input.rows = 1;
    this.input.ariaLabel = "Question";
    this.input.value = host.getState()?.draft ?? "";
    this.input.oninput = () => this.render();
    this.input.onkeydown = (event) => this.onKey(event);
    this.root.append(this.input, element("div", "controls", this.chip, this.send, this.stop));
  }

  focus(withSelection = this.withSelection): void {
    this.withSelection = withSelection;
    this.render();
    this.input.focus();
  }

  setSelection(label: string | null): void {
    this.selection = label;
    this.render();
  }

  setConversation(busy: boolean, lastQuestion: string | undefined): void {
    if (busy === this.busy && lastQuestion === this.lastQuestion) return;
    const hadFocus = document.hasFocus() && this.root.contains(document.activeElement);
    this.busy = busy;
    this.lastQuestion = lastQuestion;
    this.render();
    // The button that had the focus is now hidden.
    if (hadFocus) this.input.focus();
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing || event.shiftKey) return;
    if (event.key === "Enter") this.submit();
    else if (event.key === "ArrowUp" && !this.input.value) this.setText(this.lastQuestion ?? "");
    else return;
    event.preventDefault();
  }

  private submit(): void {
    const question = this.input.value.trim();
    if (!question || this.busy) return;
    post({ type: "ask", question, withSelection: this.withSelection });
    this.withSelection = false;
    this.setText("");
  }

  private setText(text: string): void {
    this.input.value = text;
    this.render();
  }

  private render(): void {
    const attached = this.withSelection && this.selection !== null;
    this.input.placeholder = attached
      ? "Ask about this code"
      : this.lastQuestion
        ? "Ask a follow-up"
        : "Ask about the workspace";
    this.chip.hidden = this.selection === null;
    this.chip.ariaPressed = String(attached);
    labelled(this.chip, `Ask about ${this.selection}`);
    fill(
      this.chip,
      icon(attached ? "code" : "add"),
      element("span", "name", this.selection),
      attached && icon("close"),
    );
    this.send.hidden = this.busy;
    this.send.disabled = !this.input.value.trim();
    this.stop.hidden = !this.busy;
    host.setState({ draft: this.input.value });
  }
}
