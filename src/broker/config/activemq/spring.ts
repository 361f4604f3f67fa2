import { basename } from 'node:path';
import type { ConfigElement } from '../element';
import { type ConfigFiles, type MainFile, MAX_IMPORTS } from '../config-files';
import { ConfigError, type Position } from '../report';
import { parseConfigXml } from '../xml';
import { classOf, linkBeans, rewriteBeans } from './beans';
import { isConfigurer, PlaceholderValues } from './placeholder-values';
import { type Locate, locator } from '../resources';

/** A file of Spring beans with those that it imports. Amazon MQ's kind has only the broker. */
export interface SpringFile {
  root: ConfigElement;
  broker: ConfigElement;
  locate: Locate;
  values: PlaceholderValues;
  /** Gives the verdicts on what stands beside the broker. Call it once the broker is read. */
  judgeRest(): void;
}

const WEB_CONSOLE = 'The web console and Jetty do not run here.';

export function loadSpringFile({ file, defines, environment }: MainFile, files: ConfigFiles): SpringFile {
  const locate = locator(files);
  const values = new PlaceholderValues(defines, environment, files, locate);
  const byId = new Map<string, ConfigElement>();
  const loaded = new Set<string>();
  const beans: ConfigElement[] = [];

  function load(path: string, namedAt?: Position): ConfigElement {
    loaded.add(path);
    const root = parseConfigXml(path, files.read(path, namedAt), values.resolve);
    rewriteBeans(root, byId);
    collect(root);
    return root;
  }

  function collect(element: ConfigElement): void {
    if (element.name === 'import') return readImport(element);
    if (!['beans', 'blueprint'].includes(element.name)) return void beans.push(element);
    if (element.has('profile')) {
      element.refuse('Spring profiles are not evaluated, so it is unknown whether these beans are in force.');
      return;
    }
    element.applied();
    for (const attribute of element.attributes.keys()) {
      if (attribute.startsWith('default-')) element.noEffect('It is for Spring, which does not run here.', attribute);
    }
    element.elements.forEach(collect);
  }

  function readImport(element: ConfigElement): void {
    if (/jetty/i.test(basename(element.attributes.get('resource')?.text ?? '')))
      return void element.noEffect(WEB_CONSOLE);
    let path: string | undefined;
    try {
      path = locate(element.required('resource'));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      return void element.missing(error.reason);
    }
    if (!path) element.missing('A file on another machine is never fetched.');
    else if (!files.exists(path)) element.missing(`There is no file ${path}.`);
    else if (loaded.has(path)) element.noEffect('That file is read already.');
    else if (loaded.size > MAX_IMPORTS) throw element.error(`At most ${MAX_IMPORTS} files can be imported.`);
    else element.applied().elements.push(load(path, element.position));
  }

  const root = load(file);
  linkBeans(root, byId);
  const [broker, ...otherBrokers] = beans.filter(({ name }) => name === 'broker');
  if (!broker) {
    throw root.error(
      'The file has no <broker>, so it is not an activemq.xml. A broker.xml starts with <configuration>.',
    );
  }
  for (const other of otherBrokers) other.missing('Only the first broker of a file runs.');
  for (const configurer of beans.filter(isConfigurer)) values.addConfigurer(configurer);

  function judgeRest(): void {
    values.judgeConfigurers();
    const reported = new Set<ConfigElement>();
    broker!.report(reported);
    const used = new Set(broker!.descendants());
    for (const bean of beans) {
      if (bean.judged || reported.has(bean)) continue;
      if (used.has(bean)) bean.noEffect('Only what is not applied refers to it.');
      else judgeUnusedBean(bean);
    }
  }

  return { root, broker: broker.applied(), locate, values, judgeRest };
}

function judgeUnusedBean(bean: ConfigElement): void {
  const className = classOf(bean);
  if (/camel/i.test(className ?? bean.name)) bean.missing('Camel routes do not run here.');
  else if (/jetty|jolokia|hawt/i.test(className ?? bean.name)) bean.noEffect(WEB_CONSOLE);
  else if (/log4j|logback|jmx|jasypt|DataSource|\.jdbc\./i.test(className ?? '')) {
    bean.noEffect('It serves the logging, management or store of a Java broker.');
  } else if (className) bean.missing(`Java code does not run here: ${className}.`);
  else if (bean.has('id')) bean.noEffect('The broker does not refer to it.');
}
