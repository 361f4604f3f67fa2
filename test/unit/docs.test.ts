import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

const ROOT = path.resolve(import.meta.dirname, '../..');
const DOCS = readdirSync(path.join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const withoutCode = (file: string) => readFileSync(path.resolve(ROOT, file), 'utf8').replace(/^```[^]*?^```/gm, '');

/** As GitHub makes them. */
function anchorsOf(file: string): string[] {
  const headings = withoutCode(file).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link in the README and the docs leads to a file and a heading that exist', () => {
  const broken = ['README.md', ...DOCS].flatMap((page) => {
    const links = withoutCode(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
    return links
      .filter((link) => {
        const [name, anchor] = link.split('#');
        const file = name ? path.resolve(ROOT, path.dirname(page), name) : page;
        return !existsSync(path.resolve(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
      })
      .map((link) => `${page}: ${link}`);
  });
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  const readme = withoutCode('README.md');
  expect(DOCS.filter((page) => !readme.includes(`(${page}`))).toEqual([]);
});
