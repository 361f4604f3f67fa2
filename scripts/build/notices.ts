import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { readJson, root } from '../root.ts';

interface PackageJson {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** The licence texts of every package that one of the bundled files belongs to. */
export function thirdPartyNotices(bundledFiles: string[]): string {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => notice(path.join(root, folder)));
  return ['JMS Workbench includes the following software.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n';
}

function notice(folder: string): string {
  const { name, version, license, author } = readJson<PackageJson>(path.join(folder, 'package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(path.join(folder, file), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const by = author ? `, by ${typeof author === 'string' ? author : author.name}` : '';
  return [`${name} ${version}${by} (${license ?? 'licence below'})`, ...texts].join('\n\n');
}
