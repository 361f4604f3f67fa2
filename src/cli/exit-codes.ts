/** The exit codes besides 0. docs/commands.md says which commands use each. */
export const EXIT = {
  failed: 1,
  /** The file has errors, and nothing was sent. */
  badFile: 2,
  /** Only part was done; standard error names the rest. */
  incomplete: 3,
  timedOut: 4,
} as const;
