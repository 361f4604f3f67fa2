import type { StartProblem } from './control/protocol';

export class StartError extends Error {
  readonly problem: StartProblem;

  constructor(kind: StartProblem['kind'], message: string, freePort?: number) {
    super(message);
    this.problem = { kind, message, freePort };
  }
}
