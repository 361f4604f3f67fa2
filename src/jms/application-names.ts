import { WORKBENCH } from './applications';
import { type Destination, isAdvisory, isTemporary } from './destination';
import { JmsError } from './errors';
import { cutTo } from './wording';

// How connections are grouped into applications and how those are named, on any broker.

/**
 * ActiveMQ's IdGenerator makes `<prefix>-<port>-<time>-<generator>:<number>`. The port and the time are fixed once per
 * process. The prefix, `ID:<host>` by default, and the generator differ between factories. JMX writes `_` for `:`.
 */
const GENERATED_ID = /^(.*)-(\d+-\d{13,18})-\d+[:_]\d+(?:[:_]-?\d+)*$/s;
export const UUID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i;

const LONGEST_APPLICATION_NAME = 80;

/** The part of a generated connection, client, consumer or producer id that all ids of its process share. */
export function processIdOf(id: string): string | undefined {
  return GENERATED_ID.exec(id)?.[2];
}

/** The part of a client id that a person chose: all of it, the factory's `clientIDPrefix`, or nothing. */
export function chosenPartOf(clientId: string): string | undefined {
  const chosen = (GENERATED_ID.exec(clientId)?.[1] ?? clientId).trim();
  return chosen === '' || chosen.startsWith('ID:') || UUID.test(chosen) ? undefined : chosen;
}

/** What a process runs. */
export interface Program {
  /** Short, for a row: `ShopApplication`, `worker.py`. */
  name: string;
  /** The main class with its package, or the path of the jar, script or project. The same in each run. */
  fullName: string;
}

/** What is known about an application, from which it gets its name. */
export interface Evidence {
  /** The `spring.application.name` that the Spring add-on has reported. */
  ownName?: string | undefined;
  /** The first two different client ids that a person chose. */
  clientIds: string[];
  program: Program | undefined;
  userName: string | undefined;
  /** The first in the alphabet of the destinations that it consumes, which is the same in each run. */
  consumes: string | undefined;
  /** Such as `tcp://127.0.0.1:50123`. */
  address: string;
}

export function addLogin(evidence: Evidence, clientId: string, userName: string | null): void {
  const { clientIds } = evidence;
  const chosen = chosenPartOf(clientId);
  if (chosen !== undefined && clientIds.length < 2 && !clientIds.includes(chosen)) clientIds.push(chosen);
  evidence.userName ??= userName || undefined;
}

export function addConsumer(evidence: Evidence, destination: Destination): void {
  if (isTemporary(destination) || isAdvisory(destination)) return;
  if (evidence.consumes === undefined || destination.name < evidence.consumes) evidence.consumes = destination.name;
}

/** The name that the best evidence gives. `source` says what that evidence is, and recognises a later run. */
export function nameFrom(evidence: Evidence): { name: string; source: string } {
  const { ownName, clientIds, program, userName, consumes, address } = evidence;
  const named = (name: string, source: string): { name: string; source: string } => ({ name: cut(name), source });
  if (ownName) return named(ownName, `its spring.application.name, ${cut(ownName)}`);
  // Several client ids name the connections of a process, not the process.
  if (program && clientIds.length !== 1) return named(program.name, `its program, ${program.fullName}`);
  if (clientIds[0]) return named(clientIds[0], `its client id, ${clientIds[0]}`);
  if (userName) return named(userName, `its login, ${userName}`);
  if (consumes) return named(`${consumes} consumer`, `what it consumes, ${consumes}`);
  return named(`client at ${hostOf(address)}`, `its address, ${hostOf(address)}`);
}

/** The host of an address such as `tcp://127.0.0.1:50123`. */
export function hostOf(address: string): string {
  return address.replace(/^[\w+]+:\/\/\/?(::ffff:)?|:\d+$/g, '');
}

/** The first of `name`, `name #2`, `name #3` and so on that is not taken. */
export function unusedName(name: string, taken: ReadonlySet<string>): string {
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name} #${number}`;
  return unused;
}

/** Checks a name that the user typed. An empty one asks for the automatic name. */
export function parseApplicationName(text: string, taken: string[]): string {
  const name = text.trim();
  if (name.length > LONGEST_APPLICATION_NAME || /\p{Cc}/u.test(name))
    throw new JmsError('JMSException', `A name is one line of at most ${LONGEST_APPLICATION_NAME} characters.`);
  if (name === WORKBENCH.name || taken.includes(name))
    throw new JmsError('JMSException', `Another application is already named ${name}.`);
  return name;
}

const cut = (name: string): string => cutTo(name, LONGEST_APPLICATION_NAME);
