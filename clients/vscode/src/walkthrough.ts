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
    // VS Code loads the extensions' walkthroughs on first use, too late for that use itself.
    await this.tick("");
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", this.id, false);
    await Promise.all([...this.done].map((step) => this.tick(step)));
  }

  complete(step: Step): void {
    if (this.done.has(step)) return;
    this.done.add(step);
    void this.tick(step);
  }

  /** A context key would not do: VS Code misses one that was set before it loaded the step. */
  private tick(step: Step | ""): Thenable<unknown> {
    const ticked = vscode.commands.executeCommand("welcome.markStepComplete", `${this.id}#${step}`);
    return ticked.then(undefined, () => undefined);
  }
}
