import { statSync } from 'node:fs';
import path from 'node:path';
import { cutTo } from '../jms/wording';
import type { Place } from '../project/links/place';
import { indexOfFolder } from '../project/links/read-folder';
import { table } from './catalogue/table';
import { note, print } from './terminal';

export interface LinksFlags {
  json?: boolean;
}

export async function printLinks(folder: string, { json }: LinksFlags): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder} is not a folder.`);
  const index = indexOfFolder(path.resolve(folder));
  const places = index.places();
  const rows = places.map((place) => rowOf(place, folder));
  const lines = json ? [JSON.stringify(places)] : table(['DESTINATION', 'KIND', 'ROLE', 'PLACE'], rows);
  await print(lines);
  for (const { file, reason } of index.skipped()) note(`Skipped ${file}: ${reason}`);
  if (lines.length === 0) note('No code here sends or listens.');
}

/** The path begins with the folder as it was typed, so that a terminal can open it. */
function rowOf({ destination, expression, profiles = {}, kind, role, file, line }: Place, folder: string): string[] {
  const others = Object.entries(profiles).map(([profile, name]) => ` (${profile}: ${name})`);
  const name = destination === null ? `unknown: ${cutTo(expression, 40)}` : destination + others.join('');
  return [name, kind, role, `${path.join(folder, file)}:${line}`];
}
