// What the broker says about a configuration file. These are plain values, which the editor and `--json` use as they are.

/** Lines and columns start at 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
  /** How many characters the name at this position has. */
  length: number;
}

/** `missing` means that the real broker would behave differently. `refused` stops the start. */
export type Verdict = 'applied' | 'no-effect' | 'missing' | 'refused';

/** The verdict on an element, or on one of its attributes. */
export interface ReportEntry extends Position {
  element: string;
  attribute?: string;
  verdict: Verdict;
  /** A whole sentence. Only an applied entry can be without one. */
  reason?: string;
}

export interface ConfigReport {
  file: string;
  /** Every file that was read or looked for, so that a change to one of them can be noticed. */
  files: string[];
  /** In the order of the files. An element that is not applied stands for all that it contains. */
  entries: ReportEntry[];
  /** Set if the file is broken. There are then no entries. */
  error?: Position & { cause: string };
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** As in `<policyEntry maxPageSize>`. */
export function subjectOf({ element, attribute }: ReportEntry): string {
  return attribute ? `<${element} ${attribute}>` : `<${element}>`;
}

/** A file is broken. The message is `file:line:column: cause`. */
export class ConfigError extends Error {
  readonly position: Position;
  readonly reason: string;

  constructor(position: Position, reason: string) {
    super(`${formatPosition(position)}: ${reason}`);
    this.position = position;
    this.reason = reason;
  }
}

/** What a running broker tells of its configuration. */
export interface ConfigInForce extends Pick<ConfigReport, 'file' | 'files'> {
  missing: ReportEntry[];
}

export function inForce({ file, files, entries }: ConfigReport): ConfigInForce {
  return { file, files, missing: entries.filter(({ verdict }) => verdict === 'missing') };
}
