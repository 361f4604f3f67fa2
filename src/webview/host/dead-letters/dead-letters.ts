import type * as vscode from 'vscode';
import type { Connection } from '../../../bridge/connection';
import { type Destination } from '../../../jms/destination';
import type { GroupFilter } from '../../../jms/grouping';
import type { Message } from '../../../jms/message';
import { type Count, findDestination, type Overview } from '../../../jms/overview';
import { counted, formatNumber } from '../../../jms/wording';
import {
  compilePatches,
  type DeadLetter,
  type DeadLetters,
  filterDeadLetters,
  readDeadLetters,
  readPastBrowseLimit,
} from '../../../operations/dead-letters';
import { asFirstSent, describeRetry, NAMED_IDS, type Place, retryMessages } from '../../../operations/transfers';
import type { DeadLetterRequests, DeadLetterState, RetryChoice } from '../../protocol/dead-letters';
import type { MessageRef } from '../../protocol/message';
import type { Report } from '../../protocol/status';
import type { Page } from '../page';
import type { PageKind } from '../page-kind';
import { connectionOf, type Services } from '../services';
import { groupsView, prepareRetry, suggestionsOf } from './views';

export const deadLetterPage: PageKind<DeadLetterState> = {
  identity: ({ connectionId, queue }) => JSON.stringify(['dead-letters', connectionId, queue.name]),
  keptId: () => undefined,
  host: (page, services, state) => page.own(new DeadLetterHost(page, services, state)),
};

const LISTED_IDS = 500;

const HOLDING =
  'A consumer takes every message for a moment, then returns them all as never delivered. They keep their order and delivery counts, but no other consumer gets them meanwhile. If the connection is lost during that time, the broker counts one delivery for each.';

interface Reading extends DeadLetters {
  version: number;
  at: number;
  connection: Connection;
  pastLimit: boolean;
}

/** Keeps the page's reading of the queue. Every action takes its messages from the reading that the page showed. */
class DeadLetterHost implements vscode.Disposable {
  private readonly connectionId: string;
  private readonly queue: Destination;
  private reading: Reading | undefined;
  private lastVersion = 0;
  private pending: Count;
  private following: vscode.Disposable | undefined;
  private readonly keepers: ReturnType<Services['messages']['keeper']>[];

  constructor(
    private readonly page: Page,
    private readonly services: Services,
    { connectionId, queue }: DeadLetterState,
  ) {
    this.connectionId = connectionId;
    this.queue = queue;
    const { connections, messages } = services;
    this.keepers = [messages.keeper({ onDisk: false }), messages.keeper({ onDisk: false })];
    const where = connections.all().length > 1 && connections.get(connectionId)?.name;
    page.setTitle(`Dead Letters in ${queue.name}${where ? ` on ${where}` : ''}`);
    page.own(
      connections.onDidChange(() => this.dropReadingIfDisconnected()),
      page.panel.onDidChangeViewState(() => this.followWhileVisible()),
    );
    page.handle<DeadLetterRequests>({
      readDeadLetters: ({ pastLimit }, signal) => (pastLimit ? this.readPastLimit(signal) : this.read(signal)),
      groupDeadLetters: ({ version, within, by }) => groupsView(this.lettersOf(version, within), by),
      previewRetry: async ({ version, filters, patches }, signal) =>
        (await prepareRetry(this.place, this.lettersOf(version, filters), patches, signal)).preview,
      retryDeadLetters: ({ rate, ...choice }, signal) => this.retry(choice, rate, signal),
      openDeadLetter: ({ key, ...choice }) => this.open(choice, key),
    });
  }

  dispose(): void {
    this.following?.dispose();
    for (const keeper of this.keepers) keeper.release();
  }

  private get place(): Place {
    return { connection: connectionOf(this.services.connections, this.connectionId), destination: this.queue };
  }

  private readonly onRead = (count: number): void => this.page.progress(`Read ${counted(count)}…`);

  private async read(signal?: AbortSignal): Promise<void> {
    const { place } = this;
    const read = await readDeadLetters(place, { signal, onProgress: this.onRead });
    this.show({ ...read, at: Date.now(), connection: place.connection, pastLimit: false });
  }

  private async readPastLimit(signal: AbortSignal): Promise<void> {
    const { place } = this;
    const question = `Read all of ${this.queue.name} on ${place.connection.name} with a consumer?`;
    if (!(await this.services.prompts.confirm(question, 'Read All', HOLDING)) || signal.aborted) return;
    const work = readPastBrowseLimit(place, { onProgress: this.onRead });
    this.services.finishBeforeExit(work.then(() => {}));
    this.show({ ...(await work), at: Date.now(), connection: place.connection, pastLimit: true });
  }

  private show(reading: Omit<Reading, 'version'> | undefined): void {
    this.reading = reading && { ...reading, version: ++this.lastVersion };
    this.pending = reading?.total;
    this.followWhileVisible();
    this.page.emit('deadLettersChanged', { pending: undefined });
    if (!this.reading) return this.page.emit('deadLetters', null);
    const { version, letters, at, incomplete, canReadPast } = this.reading;
    const suggestions = suggestionsOf(letters);
    this.page.emit('deadLetters', { version, count: letters.length, at, incomplete, canReadPast, suggestions });
  }

  /** The keys of a reading mean nothing to a broker that has been restarted. */
  private dropReadingIfDisconnected(): void {
    const connection = this.services.connections.get(this.connectionId);
    if (this.reading && (connection !== this.reading.connection || connection.state.status !== 'connected')) {
      this.show(undefined);
    }
  }

  /** A hidden tab does not follow the queue's size, because that may mean polling an external broker. */
  private followWhileVisible(): void {
    if (this.page.isOpen && this.page.panel.visible && this.reading) {
      this.following ??= this.reading.connection.management.follow((overview) => this.compareSize(overview));
    } else {
      this.following?.dispose();
      this.following = undefined;
    }
  }

  private compareSize({ destinations }: Overview): void {
    const pending = findDestination(destinations, this.queue)?.pending;
    if (pending === this.pending) return;
    this.pending = pending;
    this.page.emit('deadLettersChanged', { pending: pending === this.reading?.total ? undefined : pending });
  }

  private lettersOf(version: number, filters: GroupFilter[]): DeadLetter[] {
    if (this.reading?.version === version) return filterDeadLetters(this.reading.letters, filters);
    throw new Error('The list has changed, so nothing was done. Look at it again.');
  }

  private async retry(choice: RetryChoice, rate: number | undefined, signal: AbortSignal): Promise<Report | null> {
    const { page, place } = this;
    const letters = this.lettersOf(choice.version, choice.filters);
    const { selection, edit, plan, changed } = await prepareRetry(place, letters, choice.patches, signal);
    const notes = [
      ...(choice.patches.length > 0 ? [`The patch changes ${formatNumber(changed.size)} of them.`] : []),
      ...(rate === undefined ? [] : [`At most ${rate} a second.`]),
    ];
    const { question, detail } = describeRetry(plan, `${this.queue.name} on ${place.connection.name}`, notes);
    if (!(await this.services.prompts.confirm(question, 'Retry', detail)) || signal.aborted) return null;
    // The broker may have been restarted while the question was open.
    this.lettersOf(choice.version, []);

    const onProgress = (done: number): void =>
      page.progress(`Retried ${formatNumber(done)} of ${counted(plan.retriable.length)}…`);
    page.emit('progress', { text: `Retrying ${counted(plan.retriable.length)}…` });
    const work = retryMessages(selection, { edit, rate, leftAlone: plan.leftAlone, signal, onProgress });
    this.services.finishBeforeExit(work.then(() => {}));
    const { complete, done, text } = await work;
    const patched = done.filter((key) => changed.has(key)).length;
    const details = patched > 0 ? [`Patched ${formatNumber(patched)} of those retried.`] : [];
    // The report's own text names only the first few.
    if (plan.leftAlone.length > NAMED_IDS) {
      details.push(...plan.leftAlone.slice(0, LISTED_IDS).map(({ id, reason }) => `${id}: ${reason}`));
    }
    if (page.isOpen) await this.showWithout(new Set(done));
    else if (!complete)
      this.services.prompts.catching(() => Promise.reject(new Error(`Closing the tab stopped the retry. ${text}`)));
    return { level: complete ? 'info' : 'warning', text, details };
  }

  /** Shows what is left after a retry. A browse would lose sight of what was read past its limit. */
  private async showWithout(retried: Set<string>): Promise<void> {
    const { reading } = this;
    if (!reading) return;
    const letters = reading.letters.filter(({ key }) => !retried.has(key));
    const left = { ...reading, letters, total: reading.total && reading.total - retried.size };
    if (reading.pastLimit && letters.length > 0) return this.show(left);
    // A failure to read must not take the place of the retry's report.
    await this.read().catch(() => this.reading && this.show(left));
  }

  private async open({ version, patches }: RetryChoice, key: string): Promise<void> {
    const { documents } = this.services;
    const original = asFirstSent(this.lettersOf(version, []).find((letter) => letter.key === key)!.message);
    const { message, changes } = compilePatches(patches)(original);
    const keep = (side: number, kept: Message): MessageRef => ({
      kind: 'kept',
      connectionId: this.connectionId,
      id: this.keepers[side]!.keep(kept),
    });
    if (changes.length > 0) await documents.compare(keep(0, original), keep(1, message));
    else await documents.openBody(keep(0, original), true);
  }
}
