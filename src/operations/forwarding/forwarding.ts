import type { CallOptions } from '../../bridge/endpoint';
import { Emitter } from '../../bridge/events';
import { checkSingleDestination, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { compileSelector } from '../../jms/selector';
import { checkAllowed } from '../allowed';
import { describePlace } from '../transfers/report';
import { Forwarder } from './forwarder';
import { closesLoop } from './loops';
import type { ForwardingRule } from './rule';

/** What the tree shows of a rule. */
export type RuleState = Pick<Forwarder, 'id' | 'rule' | 'status' | 'problem' | 'count' | 'possibleDuplicates'>;

/** The forwarding rules of one window. Nothing here is saved, and nothing starts by itself. */
export class Forwarding {
  private readonly changes = new Emitter();
  private readonly forwarders = new Map<string, Forwarder>();
  private lastId = 0;
  private lastStart: Promise<unknown> = Promise.resolve();

  /** Fires for every message too, so whoever draws should coalesce. */
  readonly onDidChange = this.changes.event;

  all(): RuleState[] {
    return [...this.forwarders.values()];
  }

  get(id: string): RuleState | undefined {
    return this.forwarders.get(id);
  }

  /** Throws why the rule cannot run. Call it before asking the user to confirm; `start` calls it again. */
  async check(rule: ForwardingRule, options: CallOptions = {}): Promise<void> {
    const { from, to, selector } = rule;
    checkSingleDestination(to.destination);
    if (membersOf(from.destination).some(({ kind }) => kind !== from.destination.kind)) {
      throw new JmsError('InvalidDestinationException', 'A rule moves queues or mirrors topics, but not both at once.');
    }
    checkAllowed(from.connection, 'copy');
    if (!isTopic(from.destination)) checkAllowed(from.connection, 'receive');
    checkAllowed(to.connection, 'send');
    compileSelector(selector ?? '');
    const active = this.all().filter(({ status }) => status !== 'stopped' && status !== 'failed');
    if (
      await closesLoop(
        rule,
        active.map((each) => each.rule),
        options,
      )
    ) {
      const text = `This rule would make a loop: what it sends to ${describePlace(to)} would come back to ${describePlace(from)}.`;
      throw new JmsError('IllegalStateException', text);
    }
  }

  /** Resolves once it forwards. A rule that cannot start is not kept. */
  async start(rule: ForwardingRule, options: CallOptions = {}): Promise<RuleState> {
    const forwarder = new Forwarder(`rule-${++this.lastId}`, rule, () => this.changes.fire());
    await this.launch(forwarder, options).catch(async (error) => {
      await this.remove(forwarder.id);
      throw error;
    });
    return forwarder;
  }

  /** Starts a stopped or failed rule again, keeping its count. */
  async resume(id: string, options: CallOptions = {}): Promise<void> {
    const forwarder = this.forwarders.get(id);
    if (forwarder?.status !== 'stopped' && forwarder?.status !== 'failed') return;
    await forwarder.stop();
    await this.launch(forwarder, options);
  }

  async stop(id: string): Promise<void> {
    await this.forwarders.get(id)?.stop();
  }

  async remove(id: string): Promise<void> {
    await this.stop(id);
    if (this.forwarders.delete(id)) this.changes.fire();
  }

  /** Removes every rule, or those that use one connection. */
  async removeAll(connectionId?: string): Promise<void> {
    const uses = ({ rule }: RuleState): boolean =>
      [undefined, rule.from.connection.id, rule.to.connection.id].includes(connectionId);
    await Promise.all(
      this.all()
        .filter(uses)
        .map(({ id }) => this.remove(id)),
    );
  }

  /** One at a time, or two rules that form a loop could each pass the check. */
  private launch(forwarder: Forwarder, { signal }: CallOptions): Promise<void> {
    const launched = this.lastStart.then(async () => {
      await this.check(forwarder.rule, { signal });
      signal?.throwIfAborted();
      this.forwarders.set(forwarder.id, forwarder);
      const cancel = (): void => void forwarder.stop();
      signal?.addEventListener('abort', cancel);
      await forwarder.start().finally(() => signal?.removeEventListener('abort', cancel));
    });
    this.lastStart = launched.catch(() => {});
    return launched;
  }
}
