import * as vscode from 'vscode';
import type { PlaceKind } from '../../project/links/place';
import { describeCounts, destinationsOf } from '../../tree/rows/destinations';
import { dotted, oneLine } from '../../tree/text';
import type { Context } from '../context';
import type { CodeIndex } from './code-index';
import { codeConnection, overviewOf } from './connection';
import { editorRange } from './positions';

interface Name {
  kind: PlaceKind;
  /** Set if the other side of the code uses the name, which makes it the likeliest. */
  onOtherSide?: boolean;
  counts?: string;
}

/** The names that the code and the broker know, where a destination's name is being written. */
export async function completionsAt(
  context: Context,
  index: CodeIndex,
  { uri }: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.CompletionItem[] | undefined> {
  const slot = await index.nameSlotAt(uri, position);
  if (!slot) return undefined;
  const range = editorRange(slot.range);
  const names = new Map<string, Name>();
  const add = (name: string, more: Name): void => {
    if (slot.kind !== 'unknown' && more.kind !== 'unknown' && more.kind !== slot.kind) return;
    names.set(name, { ...names.get(name), ...more });
  };

  // The half-written name is a place too.
  const beingWritten = index.placesIn(uri).filter((place) => editorRange(place.range).contains(position));
  for (const place of index.places()) {
    if (place.destination === null || beingWritten.includes(place)) continue;
    add(place.destination, { kind: place.kind, ...(place.role !== slot.role && { onOtherSide: true }) });
  }
  const overview = await overviewOf(codeConnection(context));
  for (const counts of overview ? destinationsOf(overview) : []) {
    const { name, kind } = counts.destination;
    add(name, { kind: kind as PlaceKind, counts: describeCounts(counts) });
  }

  return Array.from(names, ([name, { kind, onOtherSide, counts }]) => {
    const description = dotted(kind !== 'unknown' && kind, counts ?? 'in the code');
    const item = new vscode.CompletionItem({ label: oneLine(name), description }, vscode.CompletionItemKind.Value);
    return Object.assign(item, {
      range,
      insertText: escaped(name, uri.path),
      sortText: `${onOtherSide ? 0 : 1}${name}`,
    });
  });
}

/** The name as it must be written between the quotes of this kind of file. */
function escaped(name: string, file: string): string {
  if (file.endsWith('.xml')) return name.replace(/[&<"']/g, (char) => `&#${char.charCodeAt(0)};`);
  const inJava = JSON.stringify(name).slice(1, -1);
  return file.endsWith('.kt') ? inJava.replaceAll('$', '\\$') : inJava;
}
