import { argumentOf, repeatedAnnotations } from './facts';
import { settingsFor, UNKNOWN } from './module-settings';
import { constantText, startPath } from './origins';
import type { PlaceKind } from './place';
import type { Project } from './project';
import { callsNamed } from './unparsed-methods';

export interface Binding {
  /** The name at the broker, if the project says it. */
  name?: string;
  kind: PlaceKind;
}

/** Containers accept a name with and without these. */
const bare = (jndiName: string): string =>
  jndiName.replace(/^java:(\/?comp\/env\/|\/?jboss\/exported\/)?/, '').replace(/^\//, '');

/** The destination that the project binds to a JNDI name, as the code in `file` sees it. */
export function bindingOf(project: Project, jndiName: string, file: string): Binding | undefined {
  const [, dynamic, name] = /^dynamic(Queue|Topic)s\/(.+)/.exec(jndiName) ?? [];
  if (dynamic) return { name, kind: dynamic === 'Queue' ? 'queue' : 'topic' };
  const puts = ['put', 'setProperty'].flatMap((method) => callsNamed(project.factsOf(file), method));
  for (const kind of ['queue', 'topic'] as const) {
    const key = `${kind}.${jndiName}`;
    const put = puts.find(({ args }) => constantText(args[0], startPath(project)) === key);
    // A placeholder's colon would start its default value.
    if (!put && key.includes(':')) continue;
    const value = put ? constantText(put.args[1], startPath(project)) : settingsFor(project, file).expand(`\${${key}}`);
    if (value && !value.includes(UNKNOWN)) return { name: value.trim(), kind };
  }
  // Only these names belong to one module. The others are shared by an application or a server.
  const isShared = !/^java:(comp|module)\//.test(jndiName);
  const declared = project.nearest(
    definitionsIn(project).get(bare(jndiName)) ?? [],
    (each) => each.file,
    file,
    isShared,
  );
  return new Set(declared.map((each) => each.name)).size === 1 ? declared[0] : undefined;
}

/** `@JMSDestinationDefinition`, which is also what the reader of XML makes of a server's descriptors. */
function definitionsIn(project: Project): Map<string, (Binding & { file: string })[]> {
  return project.memo.get('JNDI names', () => {
    const words = [
      'JMSDestinationDefinition',
      'jms-destination',
      '<entry',
      ' entries=',
      'physicalName',
      'admin-object-resource',
    ];
    const files = new Set(
      words.flatMap((word) => project.filesMentioning(word)).filter((file) => project.hasJmsWord(file)),
    );
    const definitions = [...files]
      .flatMap((file) => project.factsOf(file).classes)
      .flatMap((owner) => repeatedAnnotations(owner, 'JMSDestinationDefinition'))
      .map((annotation) => {
        const text = (name: string): string | undefined =>
          constantText(argumentOf(annotation, name), startPath(project));
        const type = text('interfaceName') ?? '';
        const kind: PlaceKind = /topic/i.test(type) ? 'topic' : /queue/i.test(type) ? 'queue' : 'unknown';
        return { jndiName: text('name') ?? '', name: text('destinationName'), kind, file: annotation.scope.facts.file };
      });
    return Map.groupBy(definitions, ({ jndiName }) => bare(jndiName));
  });
}
