import type { Expression } from './facts';
import { offsetAt, positionAt } from './lines';
import type { NameSlot, Position } from './place';
import { placesOf } from './places';
import type { Project } from './project';
import { sitesIn } from './sites';

/** The string at this position, if it is the name of a place's destination in the same file. */
export function nameSlotAt(project: Project, file: string, position: Position): NameSlot | undefined {
  const facts = project.factsOf(file);
  const offset = offsetAt(facts, position);
  const isAround = (literal: Expression | undefined): boolean =>
    literal?.kind === 'string' && literal.scope.facts === facts && literal.from < offset && offset < literal.to;
  for (const site of sitesIn(project, file)) {
    // A call whose only argument so far is a string is about to get its payload.
    const call = facts.calls.find(
      ({ nameAt, args }) => nameAt === site.at && args.length === 1 && site.role === 'sends',
    );
    const literal = [...site.values.map((value) => value.literal), call?.args[0]].find(isAround);
    const [place] = literal ? placesOf(project, site) : [];
    // The text of an XML element has no quotes to complete between.
    if (!literal || !place || facts.text[literal.from] === '<') continue;
    const [start, end] = [literal.from + 1, literal.to - 1];
    const written = facts.text.slice(start, end);
    const prefix =
      (site.schemes ? /^[\w.-]+:(?:\/\/)?(?:queue:|topic:)?/ : /^(?:queue|topic):\/\//).exec(written)?.[0].length ?? 0;
    const [before, after] = [facts.text.slice(start + prefix, offset), facts.text.slice(offset, end)];
    if (offset < start + prefix || /[?{<]/.test(before)) return undefined;
    const from = offset - /[^,]*$/.exec(before)![0].trimStart().length;
    const to = offset + /^[^,?]*/.exec(after)![0].length;
    return {
      range: { start: positionAt(facts, from), end: positionAt(facts, to) },
      role: place.role,
      kind: place.kind,
    };
  }
  return undefined;
}
