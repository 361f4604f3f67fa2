import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findSavedConnection, listSavedConnections } from '../../../src/operations/connections/workspace.ts';

/** Saves each text as the settings of a folder, and returns the root of those folders. */
function workspace(settings: Record<string, string | Buffer>) {
  const root = mkdtempSync(path.join(tmpdir(), 'jms-workspace-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [folder, text] of Object.entries(settings)) {
    mkdirSync(path.join(root, folder, '.vscode'), { recursive: true });
    writeFileSync(path.join(root, folder, '.vscode', 'settings.json'), text);
  }
  return root;
}

const settingsOf = (...connections: object[]) => JSON.stringify({ 'jms.connections': connections });
const staging = { name: 'Staging', url: 'tcp://mq:61616', user: null, readOnly: true };

test('settings are read as VS Code saves them, from the nearest folder that has the setting', () => {
  const text =
    '\ufeff// The team\r\n{\r\n\t"jms.connections": [ /* ask first */\r\n{"name": "Staging", "url": "tcp://mq:61616", "readOnly": true,},\r\n],\r\n}';
  const root = workspace({ '.': text, a: '// nothing yet', 'a/b': '{"editor.tabSize": 2}' });
  expect(listSavedConnections(path.join(root, 'a', 'b'))).toEqual({ connections: [staging], problems: [] });
});

test('a store is found from the workspace folder, and the list has no password', () => {
  const root = workspace({
    '.': settingsOf({ name: 'A', url: 'ssl://ann:s3cret@mq:1', tls: { trustStore: 'ca.pem' } }),
  });
  const folder = path.join(root, 'src');
  expect(findSavedConnection('A', folder).profile.tls.trustStore).toBe(path.join(root, 'ca.pem'));
  expect(listSavedConnections(folder).connections).toEqual([
    { name: 'A', url: 'ssl://mq:1', user: 'ann', readOnly: false },
  ]);
});

const entry = { name: 'A', url: 'tcp://mq:1' };
test.each([
  [
    'a missing comma',
    '{"jms.connections": [{"name": "A",\n"url": "tcp://mq:1"\n"readOnly": true}]}',
    /json:3: .*comma/,
  ],
  ['a misspelled mark', settingsOf({ ...entry, readonly: true }), /unknown key "readonly"/],
  ['a mark in quotes', settingsOf({ ...entry, readOnly: 'true' }), /"readOnly" must be of the type boolean/],
  ['a name used twice', settingsOf(entry, { ...entry, readOnly: true }), /2 connections .* named "A"/],
  ['another name', settingsOf({ ...entry, name: 'B' }), /no connection "A"\. It has "B"\./],
  ['UTF-16', Buffer.from(`\ufeff${settingsOf(entry)}`, 'utf16le'), /not in UTF-8/],
])('%s gives no connection, and the error names the cause', (_name, text, cause) => {
  expect(() => findSavedConnection('A', workspace({ '.': text }))).toThrow(cause);
});
