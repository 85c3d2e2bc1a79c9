/** The walkthrough in package.json, whose steps are ticked off as they come true. */
import * as vscode from "vscode";

type Step = "install" | "key" | "ask";

export class Walkthrough {
  private readonly id: string;
  private readonly done = new Set<Step>();

  constructor(extension: string) {
    this.id = `${extension}#start`;
  }

  async open(): Promise<void> {
    const open = () =>
      vscode.commands.executeCommand("workbench.action.openWalkthrough", this.id, false);
    // VS Code may load the extensions' walkthroughs only now, too late for the first call.
    await open();
    await open();
    for (const step of this.done) this.tick(step);
  }

  complete(step: Step): void {
    if (this.done.has(step)) return;
    this.done.add(step);
    this.tick(step);
  }

  /** A context key would not do: VS Code misses one that was set before it loaded the step. */
  private tick(step: Step): void {
    const ticked = vscode.commands.executeCommand("welcome.markStepComplete", `${this.id}#${step}`);
    ticked.then(undefined, () => undefined);
  }
}
