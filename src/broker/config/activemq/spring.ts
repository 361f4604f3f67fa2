import { resolve } from 'node:path';
import type { ConfigElement } from '../element';
import type { ConfigFiles } from '../files';
import { replacePlaceholders } from '../placeholders';
import { parseConfigXml } from '../xml';

export interface SpringSource {
  file: string;
  defines: Record<string, string>;
  environment: Record<string, string | undefined>;
}

/** The path of a Spring resource such as `file:${activemq.conf}/broker.ks`. Undefined if it is not on this machine. */
export type Locate = (resource: string) => string | undefined;

export function loadSpringFile(
  { file, defines, environment }: SpringSource,
  files: ConfigFiles,
): { root: ConfigElement; broker: ConfigElement; locate: Locate } {
  const values = new Map(Object.entries({ 'activemq.conf': files.folder, ...environment, ...defines }));
  const root = parseConfigXml(file, files.read(file), (value) =>
    replacePlaceholders(value, (name) => values.get(name)),
  ).applied();
  const broker = root.name === 'broker' ? root : root.child('broker');
  if (!broker) throw root.error('The file has no <broker>.');
  const locate: Locate = (resource) => resolve(files.folder, resource.replace(/^(file|classpath):/, ''));
  return { root, broker, locate };
}
