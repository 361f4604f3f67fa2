import { escapeForTerminal } from '../terminal';

/** Aligned columns under a heading, or nothing if there is no row. */
export function table(heading: string[], body: string[][]): string[] {
  if (body.length === 0) return [];
  const rows = [heading, ...body].map((row) => row.map(escapeForTerminal));
  const widths = heading.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]!.length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}

/** Puts an empty line between the tables that have rows. */
export function separated(...tables: string[][]): string[] {
  return tables.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
