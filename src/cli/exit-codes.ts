/** The exit codes of `send` and `export`. Any other failure is 1, and then nothing was sent or written. */
export const EXIT = {
  /** The file has errors, and nothing was sent. */
  badFile: 2,
  /** Only part was sent or written; standard error names the rest. */
  incomplete: 3,
} as const;
