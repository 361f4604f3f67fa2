import { dirname, join } from 'node:path';
import { type ConfigFiles, type MainFile, MAX_IMPORTS } from '../config-files';
import type { ConfigElement, Resolve } from '../element';
import { replacePlaceholders } from '../placeholders';
import type { Position } from '../report';
import { type Locate, locator } from '../resources';
import { parseConfigXml } from '../xml';
import { only } from './values';

/** A broker.xml with the files that it includes. */
export interface BrokerFile {
  root: ConfigElement;
  core: ConfigElement;
  files: ConfigFiles;
  locate: Locate;
  /** One of Java's system properties, for which `--define` stands. */
  systemProperty(name: string): string | undefined;
  /** Parses another XML file of the configuration. */
  parse(file: string): ConfigElement;
}

export function loadBrokerFile({ file, defines, environment }: MainFile, files: ConfigFiles): BrokerFile {
  const locate = locator(files);
  const instance = dirname(files.folder);
  // Artemis's start script sets the first three.
  const system = new Map([
    ['artemis.instance', instance],
    ['artemis.instance.etc', files.folder],
    ['data.dir', join(instance, 'data')],
    ...Object.entries(defines),
  ]);
  const variables = new Map(Object.entries(environment));
  const resolve: Resolve = (value) =>
    replacePlaceholders(value, (name) => system.get(name.trim()) ?? variables.get(name.trim()));
  const parse = (path: string, namedAt?: Position): ConfigElement =>
    parseConfigXml(path, files.read(path, namedAt), resolve);
  let includes = 0;

  /** Puts what each `<xi:include>` stands for right after it. */
  function expand(element: ConfigElement): ConfigElement[] {
    if (element.name === 'include') return [element, ...included(element).flatMap(expand)];
    element.elements = element.elements.flatMap(expand);
    return [element];
  }

  function included(include: ConfigElement): ConfigElement[] {
    const refuse = (cause: string): [] => {
      include.refuse(`${cause} So it is unknown whether the included part restricts access.`);
      return [];
    };
    if (include.has('xpointer') || include.string('parse') === 'text')
      return refuse('Only whole XML files are included.');
    if (++includes > MAX_IMPORTS) throw include.error(`At most ${MAX_IMPORTS} files can be included.`);
    const path = locate(include.applied().required('href'));
    const fallback = include.child('fallback');
    if (!path) return refuse('A file on another machine is never fetched.');
    if (!files.exists(path)) return fallback ? fallback.elements.splice(0) : refuse(`There is no file ${path}.`);
    fallback?.noEffect('The file is there.');
    return [parse(path, include.position)];
  }

  const root = expand(parse(file))[0]!.applied();
  const core = only(root, 'core');
  if (!core) throw root.error('The file has no <core>, so it is not the broker.xml of ActiveMQ Artemis.');
  return { root, core, files, locate, parse, systemProperty: (name) => system.get(name) };
}
