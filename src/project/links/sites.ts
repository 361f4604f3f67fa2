import { CAMEL_CALLS, camelSitesOnMember } from './camel';
import { channelSites, micronautSites } from './microservices';
import { messageDrivenSites, PLAIN_CALLS } from './plain-jms';
import type { Project } from './project';
import type { Site } from './site';
import { CONTAINER_CALLS } from './spring-containers';
import { springSitesOnMethod } from './spring-listeners';
import { withBeanNamesResolved } from './spring-objects';
import { TEMPLATE_CALLS } from './spring-templates';
import { parseMethods } from './unparsed-methods';

/** Some of the work for a call grows with the size of its file. */
const MOST_CALLS = 10_000;

const RECOGNISERS = [...TEMPLATE_CALLS, ...CONTAINER_CALLS, ...PLAIN_CALLS, ...CAMEL_CALLS].map(
  ({ names, sitesOf }) => ({
    wholeName: new RegExp(`^(?:${names.source})$`),
    names,
    sitesOf,
  }),
);
const ANY_CALL = new RegExp(`\\b(?:${RECOGNISERS.map(({ names }) => names.source).join('|')})\\s*[(/]`);

/** Asks each framework's recogniser about each class, annotated member and call of a file. */
export function sitesIn(project: Project, file: string): Site[] {
  return project.memo.get(`sites ${file}`, () => {
    const facts = project.factsOf(file);
    if (!parseMethods(facts, (text) => ANY_CALL.test(text))) throw new Error('It takes too long to parse.');
    const { classes, calls } = facts;
    if (calls.length > MOST_CALLS) throw new Error('It has so many calls that it is taken to be generated.');
    const methods = classes.flatMap((owner) => owner.methods);
    const variables = [
      ...classes.flatMap(({ scope }) => scope.variables),
      ...methods.flatMap(({ parameters }) => parameters),
    ];
    const annotatedMethods = methods.filter(({ annotations }) => annotations.length > 0);
    // A record's or a Kotlin class's parameter shares its annotations with the field.
    const members = new Map([...annotatedMethods, ...variables].map((member) => [member.annotations, member])).values();
    return [
      ...classes.flatMap((owner) => messageDrivenSites(project, owner)),
      ...annotatedMethods.flatMap((method) => [
        ...springSitesOnMethod(project, method),
        ...micronautSites(project, method),
      ]),
      ...[...members].flatMap((member) => [...camelSitesOnMember(project, member), ...channelSites(project, member)]),
      ...calls.flatMap((call) =>
        call.isNew
          ? []
          : RECOGNISERS.filter(({ wholeName }) => wholeName.test(call.name)).flatMap(({ sitesOf }) =>
              sitesOf(project, call),
            ),
      ),
    ]
      .map((site) => withBeanNamesResolved(project, site))
      .sort((a, b) => a.at - b.at);
  });
}
