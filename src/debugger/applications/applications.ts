import { addConsumer, addLogin, chosenPartOf, hostOf, processIdOf } from '../../jms/application-names';
import { type Application, type ApplicationOverview, type DestinationUse, WORKBENCH } from '../../jms/applications';
import type { ConnectionInfo } from '../../jms/broker-state';
import type { Cancel } from '../../jms/clock';
import { type Destination, isAdvisory, isTemporary, sameDestination } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { ApplicationTraffic } from '../../jms/traffic';
import type { DebuggedBroker } from '../ports';
import { ClientIds } from './client-ids';
import { Names, type SavedName } from './names';
import { type LocalProcess, ProcessFinder } from './process-finder';
import { localProcesses, type Processes } from './processes';
import { ProcessSearch } from './process-search';
import { applicationOf, lookalikeKey, type Member, newApplication, type Tracked, valueOf } from './tracked';

/** How many applications are remembered, so that past events have a name. Connected ones are never forgotten. */
const MOST_APPLICATIONS = 1000;
const MOST_USES = 20;
/** A connection that closes sooner than this was opened for one use. */
const SHORT_LIVED_MS = 10_000;
/** How long an application without a connection counts as running: if its process is unknown, and if that still runs. */
const QUIET_MS = { unknown: 15_000, running: 10 * 60_000 };
/** A failover client is back within this time after the broker has started. */
const RETURN_MS = 60_000;

/**
 * Groups connections by process. The ids of an ActiveMQ client tell its process at once. Any other connection is first
 * grouped with those that look like it, and moves to its process when that is found behind its socket.
 */
export class Applications {
  /** Rises whenever a past event may have got another application or name. */
  version = 0;
  private readonly broker: DebuggedBroker;
  private readonly changed: (save: boolean) => void;
  private readonly processes: Processes;
  private readonly finder: ProcessFinder;
  private readonly search: ProcessSearch;
  private readonly names: Names<Tracked>;
  private readonly byId = new Map<string, Tracked>();
  private readonly byProcess = new WeakMap<LocalProcess, Tracked>();
  /** The present group of connections without a known process, by what they have in common. */
  private readonly lookalikes = new Map<string, Tracked>();
  private readonly members = new WeakMap<ConnectionInfo, Member>();
  private readonly clientIds: ClientIds<Member>;
  private readonly workbench = newApplication(WORKBENCH.id, '', 0);
  private count = 0;
  private timer: Cancel | undefined;

  /** `changed` is told whether the user's names need saving. */
  constructor(broker: DebuggedBroker, changed: (save: boolean) => void, processes = localProcesses) {
    this.broker = broker;
    this.changed = changed;
    this.processes = processes;
    this.finder = new ProcessFinder(processes);
    this.search = new ProcessSearch(this.finder, (application, found) => this.setProcess(application, found));
    this.workbench.name = WORKBENCH.name;
    this.clientIds = new ClientIds(() => broker.inspect.connections().map(({ info }) => info.clientId));
    const startedAt = broker.clock.now();
    this.names = new Names<Tracked>(
      {
        all: () => this.byId.values(),
        // A framework that reloads its classes begins a new run in the same process.
        runsBeside: (other, { pid }) =>
          pid !== undefined && other.pid === pid ? other.connections.size > 0 : this.isRunning(other),
        mayReturn: (pid) => broker.clock.now() < startedAt + RETURN_MS && processes.isRunning(pid),
      },
      () => changed(true),
    );
    broker.listeners.add(['connected'], ({ connection }) => this.connected(connection));
    broker.listeners.add(['client-id-set'], ({ connection }) => this.clientIdSet(connection));
    broker.listeners.add(['disconnected'], ({ connection }) => this.disconnected(connection));
    broker.listeners.add(['consumer-opened'], ({ consumer: { info } }) => {
      if (!info.browser) this.used(info.connection, 'consumer', info.destination);
    });
    broker.listeners.add(['producer-opened'], ({ producer: { connection, destination } }) => {
      if (destination) this.used(connection, 'producer', destination);
    });
  }

  /** The application that a connection belongs or belonged to, under its present name. */
  of(connection: ConnectionInfo): Application {
    const member = this.members.get(connection);
    return member ? valueOf(applicationOf(member)) : this.ofClient(connection.clientId, connection.connectedAt);
  }

  /** What is known of a connection's application, by which its code may be found. */
  evidenceOf(connection: ConnectionInfo): Pick<ApplicationTraffic, 'recognisedBy' | 'ownName' | 'program'> {
    const member = this.members.get(connection);
    if (!member || connection.own) return { recognisedBy: `its client id, ${connection.clientId}` };
    const { source, evidence } = applicationOf(member);
    return { recognisedBy: source, ownName: evidence.ownName, program: evidence.program?.fullName };
  }

  /** The application that had a client id at a time, for the history's entries. */
  ofClient(clientId: string, time = Infinity): Application {
    const member = this.clientIds.at(clientId, time);
    if (member) return valueOf(applicationOf(member));
    const processId = processIdOf(clientId);
    const known = processId === undefined ? undefined : this.byId.get(processId);
    return known ? valueOf(known) : { id: processId ?? `client ${clientId}`, name: clientId };
  }

  /** An application's present name. One that this run of the broker does not know keeps the name that it has. */
  nameOf({ id, name }: Application): string {
    return this.byId.get(id)?.name ?? name;
  }

  /** True only if both are certainly of one process. Equal application ids may rest on a guess. */
  sameProcess(a: ConnectionInfo, b: ConnectionInfo): boolean {
    const [one, other] = [this.members.get(a), this.members.get(b)];
    return a === b || (!!one?.certain && !!other?.certain && one.application === other.application);
  }

  /** Undefined for a client on another machine, and until its process has been found. */
  pidOf(connection: ConnectionInfo): number | undefined {
    const member = this.members.get(connection);
    return member?.certain ? member.application.pid : undefined;
  }

  /** Those that are connected, or between two of their short-lived connections. */
  list(): ApplicationOverview[] {
    return [...this.byId.values()]
      .filter((each) => each.connections.size > 0 || (each.reconnects && !each.probably && this.isRunning(each)))
      .map(({ id, name, source, pid, evidence, connections, reconnects, uses }) => ({
        id,
        name,
        recognisedBy: source,
        pid,
        program: evidence.program?.fullName,
        connectionIds: Array.from(connections, ({ connectionId }) => connectionId),
        reconnects,
        uses: reconnects ? [...uses] : [],
      }));
  }

  /** The name is also for the application's earlier and later runs. An empty one undoes the renaming. */
  rename(id: string, name: string): void {
    const application = this.byId.get(id);
    if (!application) throw new JmsError('JMSException', 'The broker no longer knows this application.');
    this.names.rename(application, name);
    this.renamed();
  }

  /** Takes the name that an application reports. A process with several Spring contexts keeps the first one's. */
  setOwnName(connection: ConnectionInfo, text: string): void {
    const member = this.members.get(connection);
    const name = text.trim();
    if (!member || connection.own || !name || name === WORKBENCH.name) return;
    member.ownName ??= name;
    // Connections that only look alike may belong to different applications.
    if (!member.certain) this.move(member, connection, this.lookalikeOf(connection, undefined, member.ownName));
    this.noteOwnName(member);
  }

  get savedNames(): SavedName[] {
    return this.names.saved;
  }

  set savedNames(names: SavedName[]) {
    this.names.saved = names;
  }

  private connected(connection: ConnectionInfo): void {
    const { connectionId, clientId, connectedAt: since, own } = connection;
    const processId = processIdOf(connectionId);
    let application: Tracked;
    if (own) application = this.ownApplication(clientId);
    else if (processId === undefined) application = this.lookalikeOf(connection);
    else application = this.byId.get(processId) ?? this.add(processId, connection);
    const member = { application, since, certain: !own && processId !== undefined };
    this.members.set(connection, member);
    // A generated client id tells its process, so a connection per message leaves nothing behind.
    if (processId === undefined || processIdOf(clientId) !== processId)
      this.clientIds.add(clientId, member, (a, b) => applicationOf(a) === applicationOf(b));
    if (own) return;

    application = applicationOf(member);
    application.reconnects ||= application.shortLived > 1;
    this.join(application, connection);
    if (member.certain) this.search.start(application);
    else if (this.finder.isLocal(connection))
      this.finder.find(connection, (found) =>
        found ? this.moveToProcess(connection, found) : this.missed(connection),
      );
  }

  /** Artemis's client names itself only after it has connected. */
  private clientIdSet(connection: ConnectionInfo): void {
    const member = this.members.get(connection);
    if (!member) return;
    this.clientIds.add(connection.clientId, member, (a, b) => applicationOf(a) === applicationOf(b));
    if (member.certain) this.join(applicationOf(member), connection);
    else this.move(member, connection, this.lookalikeOf(connection, undefined, member.ownName));
  }

  /** An experiment's clients and a durable subscriber by hand stand for applications, named by their client ids. */
  private ownApplication(clientId: string): Tracked {
    const name = chosenPartOf(clientId);
    return name === undefined ? this.workbench : { ...this.workbench, id: `client ${clientId}`, name };
  }

  private disconnected(connection: ConnectionInfo): void {
    const member = this.members.get(connection);
    if (!member || connection.own) return;
    const application = this.leave(member, connection);
    if (this.finder.cancel(connection) && member.certain) this.search.restart(application);
    if (application.activeAt - member.since < SHORT_LIVED_MS) this.closedEarly(application, member, connection);
    this.watchQuietOnes();
  }

  private used(connection: ConnectionInfo, role: DestinationUse['role'], destination: Destination): void {
    const member = this.members.get(connection);
    if (!member || connection.own || isTemporary(destination) || isAdvisory(destination)) return;
    // Without a process or a client id, what a connection consumes is all that tells it from another program's.
    const isAnonymous = !member.certain && !member.ownName && chosenPartOf(connection.clientId) === undefined;
    const { evidence, probably } = member.application;
    if (role === 'consumer' && isAnonymous && !probably && evidence.consumes === undefined)
      this.move(member, connection, this.lookalikeOf(connection, destination));
    if (!probably) this.noteUse(applicationOf(member), role, destination);
  }

  private noteOwnName(member: Member): void {
    const application = applicationOf(member);
    if (member.ownName === undefined || application.evidence.ownName !== undefined) return;
    application.evidence.ownName = member.ownName;
    this.updateName(application);
  }

  private noteUse(application: Tracked, role: DestinationUse['role'], destination: Destination): void {
    const { uses, evidence } = application;
    if (uses.some((use) => use.role === role && sameDestination(use.destination, destination))) return;
    if (uses.push({ role, destination }) > MOST_USES) uses.shift();
    if (role === 'consumer') addConsumer(evidence, destination);
    this.updateName(application);
  }

  private add(id: string, { address }: ConnectionInfo): Tracked {
    if (this.byId.size >= MOST_APPLICATIONS) {
      const ended = [...this.byId.values()].filter(({ connections }) => connections.size === 0);
      for (const each of ended.sort((a, b) => a.activeAt - b.activeAt).slice(0, MOST_APPLICATIONS / 10))
        this.byId.delete(each.id);
      for (const [key, each] of this.lookalikes) if (!this.byId.has(each.id)) this.lookalikes.delete(key);
    }
    const application = newApplication(id, address, this.broker.clock.now());
    this.byId.set(id, application);
    return application;
  }

  /** An id that no other run of the broker has used, since a page may still show that run's events. */
  private newId(): string {
    return `${this.broker.id}:${++this.count}`;
  }

  private lookalikeOf(connection: ConnectionInfo, consumes?: Destination, ownName?: string): Tracked {
    const key = ownName === undefined ? lookalikeKey(connection, consumes) : `${hostOf(connection.address)} ${ownName}`;
    let group = this.lookalikes.get(key);
    const now = this.broker.clock.now();
    const isOver =
      group && (now - group.activeAt > QUIET_MS.unknown || (group.probably && !this.isRunning(group.probably)));
    if (!group || (isOver && group.connections.size === 0)) {
      this.lookalikes.set(key, (group = this.add(this.newId(), connection)));
      if (consumes) addConsumer(group.evidence, consumes);
    }
    group.activeAt = now;
    return group;
  }

  /** A connection that stays open was not missed for being short, so the guess at its process is withdrawn. */
  private missed(connection: ConnectionInfo): void {
    const member = this.members.get(connection)!;
    if (!member.application.probably?.connections.has(connection)) return;
    this.broker.clock.after(1000, () => {
      if (!member.application.probably?.connections.has(connection)) return;
      this.lookalikes.delete(lookalikeKey(connection, undefined));
      this.move(member, connection, this.lookalikeOf(connection));
      this.noteConsumers(connection);
    });
  }

  private noteConsumers(connection: ConnectionInfo): void {
    for (const { info } of this.broker.inspect.connection(connection.connectionId)?.consumers ?? [])
      if (!info.browser) this.used(connection, 'consumer', info.destination);
  }

  private moveToProcess(connection: ConnectionInfo, found: LocalProcess): void {
    const member = this.members.get(connection)!;
    let application = this.byProcess.get(found);
    if (!application || !this.byId.has(application.id)) {
      this.byProcess.set(found, (application = this.add(this.newId(), connection)));
      application.foundBySocket = true;
      application.pid = found.pid;
      application.evidence.program = found.program;
    }
    const isOpen = applicationOf(member).connections.has(connection);
    const counted = applicationOf(member) === application;
    this.move(member, connection, application);
    member.certain = true;
    this.noteOwnName(member);
    application.reconnects ||= application.shortLived > 1;
    if (!isOpen && !counted) this.closedEarly(application, member, connection);
    this.noteConsumers(connection);
    this.watchQuietOnes();
  }

  /**
   * A connection that lasts a millisecond is gone before its process can be found. Once a process has been found behind
   * two short-lived ones, the missed ones that look the same count as its own, unless another process opens such ones.
   */
  private closedEarly(application: Tracked, member: Member, connection: ConnectionInfo): void {
    if (++application.shortLived < 2 || !member.certain || !application.foundBySocket) return;
    const key = lookalikeKey(connection, undefined);
    const group = this.lookalikes.get(key);
    if (!group || group.probably === application) return;
    const isRival = (other: Tracked): boolean =>
      other !== application && other.foundBySocket && other.shortLived > 1 && this.isRunning(other);
    if ([...this.byId.values()].some(isRival)) {
      if (group.probably) this.lookalikes.delete(key);
    } else if (
      !group.probably &&
      [...group.connections].every((each) => this.broker.clock.now() - each.connectedAt < 1000)
    ) {
      group.probably = application;
      for (const each of group.connections) application.connections.add(each);
      group.connections.clear();
      this.renamed();
    }
  }

  private move(member: Member, connection: ConnectionInfo, to: Tracked): void {
    const from = applicationOf(member);
    const isOpen = from.connections.delete(connection);
    member.application = to;
    const application = applicationOf(member);
    this.join(application, connection);
    if (!isOpen) application.connections.delete(connection);
    if (application !== from) this.renamed();
  }

  private join(application: Tracked, connection: ConnectionInfo): void {
    const { evidence } = application;
    const before = [evidence.clientIds.length, evidence.userName];
    application.connections.add(connection);
    application.activeAt = this.broker.clock.now();
    addLogin(evidence, connection.clientId, connection.userName);
    if (!application.name || evidence.clientIds.length !== before[0] || evidence.userName !== before[1])
      this.updateName(application);
  }

  private leave(member: Member, connection: ConnectionInfo): Tracked {
    const application = applicationOf(member);
    application.connections.delete(connection);
    application.activeAt = this.broker.clock.now();
    return application;
  }

  private setProcess(application: Tracked, { pid, program }: LocalProcess): void {
    application.pid = pid;
    application.evidence.program = program;
    this.updateName(application);
    this.changed(false);
  }

  private updateName(application: Tracked): void {
    const before = application.name;
    this.names.update(application);
    if (before && application.name !== before) this.renamed();
  }

  private renamed(): void {
    this.version++;
    this.changed(false);
  }

  private isRunning({ connections, pid, activeAt, reconnects }: Tracked): boolean {
    if (connections.size > 0) return true;
    const quiet = this.broker.clock.now() - activeAt;
    if (pid === undefined) return reconnects && quiet < QUIET_MS.unknown;
    return quiet < QUIET_MS.running && this.processes.isRunning(pid);
  }

  /** No event tells that an application has ended between two connections, so this looks each second while one might. */
  private watchQuietOnes(listed = -1): void {
    this.timer ??= this.broker.clock.after(1000, () => {
      this.timer = undefined;
      const now = this.list();
      if (now.length !== listed) this.changed(false);
      if (now.some(({ connectionIds }) => connectionIds.length === 0)) this.watchQuietOnes(now.length);
    });
  }
}
