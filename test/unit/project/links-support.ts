import { expect } from 'vitest';
import { LinkIndex } from '../../../src/project/links/link-index.ts';

export type Files = Record<string, string>;

/** A bare file name goes where Maven has it. `#{` in a sample is written for `${`, and `##{` for `#{`. */
export function indexOf(files: Files): LinkIndex {
  const index = new LinkIndex('shop');
  for (const [name, text] of Object.entries(files)) index.set(pathOf(name), textOf(text));
  return index;
}

export const textOf = (sample: string) => sample.replace(/(#?)#\{/g, (_whole, twice) => (twice ? '#{' : '${'));

export function pathOf(name: string): string {
  if (name.includes('/') || name === 'pom.xml') return name;
  return `src/main/${/\.(java|kt)$/.test(name) ? 'java' : 'resources'}/${name}`;
}

/** Each line with a place says so, as in `// => sends queue orders; sends topic ?`. There must be no other place. */
export function expectMarkedPlaces(files: Files): void {
  const marked = Object.entries(files).flatMap(([name, text]) =>
    text.split('\n').flatMap((line, at) => {
      const places = /=> (.*?)(?: -->)?$/.exec(line)?.[1].split('; ') ?? [];
      return places.map((place) => `${pathOf(name)}:${at + 1} ${textOf(place)}`);
    }),
  );
  const index = indexOf(files);
  const found = index
    .places()
    .map(({ file, line, role, kind, destination }) => `${file}:${line} ${role} ${kind} ${destination ?? '?'}`);
  expect(found.sort()).toEqual(marked.sort());
  expect(index.skipped()).toEqual([]);
}

export const SPRING =
  'import org.springframework.jms.core.*; import org.springframework.jms.config.*; import jakarta.jms.*;';
