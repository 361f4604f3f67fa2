export type Cancel = () => void;

/** All that the core knows of time, so that a test can move it by hand. */
export interface Clock {
  now(): number;
  after(ms: number, run: () => void): Cancel;
  /** Once the input that has already arrived is handled. */
  soon(run: () => void): void;
}
