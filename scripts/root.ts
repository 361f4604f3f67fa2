import { readFileSync } from 'node:fs';
import path from 'node:path';

/** The checkout. */
export const root = path.resolve(import.meta.dirname, '..');

export const readJson = <T>(file: string): T => JSON.parse(readFileSync(file, 'utf8'));
