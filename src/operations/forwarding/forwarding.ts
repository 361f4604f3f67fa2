import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { Emitter } from '../../bridge/events';
import { checkSingleDestination, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { compileSelector } from '../../jms/selector';
import { Mutex } from '../../system/mutex';
import { checkAllowed } from '../allowed';
import { describePlace, type Place } from '../transfers/report';
import { Forwarder } from './forwarder';
import { closesLoop } from './loops';
import type { ForwardingRule } from './rule';

/** What the tree shows of a rule. */
export type RuleState = Pick<Forwarder, 'id' | 'rule' | 'status' | 'problem' | 'count' | 'possibleDuplicates'>;

export const isActive = ({ status }: RuleState): boolean => status !== 'stopped' && status !== 'failed';

/** The forwarding rules of one window. Nothing here is saved, and nothing starts by itself. */
export class Forwarding {
  private readonly changes = new Emitter();
  private readonly forwarders = new Map<string, Forwarder>();
  private lastId = 0;
  private readonly starts = new Mutex();

  /** Also fires for every message, so a listener that redraws should throttle. */
  readonly onDidChange = this.changes.event;

  /** Every rule, or those that use one connection. */
  all(connectionId?: string): RuleState[] {
    return [...this.forwarders.values()].filter(({ rule }) =>
      [undefined, rule.from.connection.id, rule.to.connection.id].includes(connectionId),
    );
  }

  get(id: string): RuleState | undefined {
    return this.forwarders.get(id);
  }

  /** Throws if the rule cannot run. Call it before asking the user to confirm; `start` calls it again. */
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
    const activeRules = this.all()
      .filter(isActive)
      .map((state) => state.rule);
    if (await closesLoop(rule, activeRules, options)) {
      const text = `This rule would make a loop: what it sends to ${describePlace(to)} would come back to ${describePlace(from)}.`;
      throw new JmsError('IllegalStateException', text);
    }
  }

  /** Resolves once the rule is forwarding. A rule that cannot start is not kept. */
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
    if (!forwarder || isActive(forwarder)) return;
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
    await Promise.all(this.all(connectionId).map(({ id }) => this.remove(id)));
  }

  /**
   * Stops the rules that use the connection with the same id, and makes them use `connection` when they are resumed.
   */
  async replaceConnection(connection: Connection): Promise<void> {
    const replaced = (place: Place): Place =>
      place.connection.id === connection.id ? { ...place, connection } : place;
    for (const { id } of this.all(connection.id)) {
      const forwarder = this.forwarders.get(id);
      if (!forwarder) continue;
      if (isActive(forwarder)) await forwarder.stop();
      const { rule } = forwarder;
      forwarder.rule = { ...rule, from: replaced(rule.from), to: replaced(rule.to) };
    }
    this.changes.fire();
  }

  /** Checks and starts one rule at a time, or two rules that form a loop could each pass the check. */
  private launch(forwarder: Forwarder, { signal }: CallOptions): Promise<void> {
    return this.starts.run(async () => {
      await this.check(forwarder.rule, { signal });
      signal?.throwIfAborted();
      this.forwarders.set(forwarder.id, forwarder);
      const cancel = (): void => void forwarder.stop();
      signal?.addEventListener('abort', cancel);
      await forwarder.start().finally(() => signal?.removeEventListener('abort', cancel));
    });
  }
}
