// An ESLint rule: no file imports itself, directly or through others. An import of a type counts too.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Rule } from 'eslint';
import ts from 'typescript';

const imports = new Map<string, string[]>();

function importsOf(file: string, text?: string): string[] {
  const known = text === undefined ? imports.get(file) : undefined;
  if (known) return known;
  const found = ts
    .preProcessFile(text ?? readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => path.resolve(path.dirname(file), fileName))
    .flatMap((base) => [`${base}.ts`, `${base}.tsx`, path.join(base, 'index.ts')].find(existsSync) ?? []);
  imports.set(file, found);
  return found;
}

/** The shortest chain of imports from a file back to itself. */
function cycleFrom(start: string): string[] | undefined {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    for (const next of importsOf(file)) {
      if (next === start) return [...chain, start];
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}

export const noImportCycle: Rule.RuleModule = {
  create: (context) => ({
    Program() {
      importsOf(context.filename, context.sourceCode.text);
      const cycle = cycleFrom(context.filename)?.map((file) => path.relative(context.cwd, file));
      if (cycle) context.report({ loc: { line: 1, column: 0 }, message: `Import cycle: ${cycle.join(' → ')}.` });
    },
  }),
};
