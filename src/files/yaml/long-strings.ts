import { randomUUID } from 'node:crypto';

const LONG_LINE_CHARS = 64 * 1024;

/**
 * The YAML parser builds a double-quoted string one character at a time, at many times its size in memory. Export
 * writes such a body as JSON would, so a long one is read by JSON.parse and the parser sees a short stand-in.
 */
export function setLongStringsAside(lines: string[]): { lines: string[]; aside: Map<string, string> } {
  const aside = new Map<string, string>();
  const shorten = (line: string): string => {
    const key = line.length > LONG_LINE_CHARS && /^\w+: (?=")/.exec(line)?.[0];
    if (!key) return line;
    try {
      const standIn = randomUUID();
      aside.set(standIn, JSON.parse(line.slice(key.length)) as string);
      return `${key}"${standIn}"`;
    } catch {
      // YAML has more escapes than JSON, and comments.
      return line;
    }
  };
  return { lines: lines.map(shorten), aside };
}
