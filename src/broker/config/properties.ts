import { isUtf8 } from 'node:buffer';
import { parseLines } from 'dot-properties';
import { type ConfigFiles, decode } from './config-files';
import type { Position } from './report';

/** Reads a Java properties file. Java's own default is ISO 8859-1, but an editor saves UTF-8. */
export function readProperties(files: ConfigFiles, file: string, namedAt: Position): Map<string, string> {
  const bytes = files.read(file, namedAt);
  const lines = parseLines(decode(file, bytes, isUtf8(bytes) ? 'utf-8' : 'latin1'));
  return new Map(lines.filter((line) => Array.isArray(line)).map(([name, value]) => [name!, value!]));
}
