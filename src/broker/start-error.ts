import type { StartProblem } from './control/protocol';

/** The broker cannot start. `problem` is the form in which the reason travels from the broker to an editor. */
export class StartError extends Error {
  readonly problem: StartProblem;

  constructor(kind: StartProblem['kind'], message: string, freePort?: number, portFlag?: string) {
    super(message);
    this.problem = { kind, message, freePort, portFlag };
  }
}
