import * as vscode from 'vscode';
import type { Connection } from '../../../bridge/connection';
import type { MessageSource } from '../../../jms/browsing';
import { formatDestination, isWildcard } from '../../../jms/destination';
import type { Overview } from '../../../jms/overview';
import type { BrowserRequests } from '../../protocol/browser';
import { type BrowserOffers, type ListQuery, queryKey, type Row, type RowId } from '../../protocol/listing';
import type { BrowserState } from '../../protocol/requests';
import { destinationOf, rowIdOf, titleOf } from '../../protocol/sources';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import { connectionOf, type Services } from '../services';
import { problemOf } from '../status';
import { throttle } from '../throttle';
import { bulkOffers, runBulk } from './bulk';
import { changeIndicatorsOf, sampleOf } from './counts';
import type { Listing, ListingStatus } from './listing';
import { LiveListing } from './live-listing';
import { receiveRow } from './receive-row';
import { messagesOf, type Snapshot, takeSnapshot } from './snapshot';
import { StoredListing } from './stored-listing';

export function hostBrowser(page: Page, services: Services, state: BrowserState): void {
  const { connections } = services;
  const where = connections.all().length > 1 && connections.get(state.connectionId)?.name;
  page.setTitle(titleOf(state.source) + (where ? ` on ${where}` : ''));
  page.own(new Browser(page, services, state));
  handleMessages(page, services);
}

/** Keeps one page's list in step with its query, its connection and the broker. */
class Browser implements vscode.Disposable {
  private readonly connectionId: string;
  private readonly source: MessageSource;
  private query: ListQuery;
  private listing: Listing | undefined;
  private snapshot: Snapshot | undefined;
  /** The connection that the listing was made for. Editing a connection replaces this object. */
  private connection: Connection | undefined;
  private following: vscode.Disposable | undefined;
  private readonly seen: Partial<Record<string, string>> = {};
  private readonly report = throttle(() => this.reportList(), 100);

  constructor(
    private readonly page: Page,
    private readonly services: Services,
    { connectionId, source, query }: BrowserState,
  ) {
    this.connectionId = connectionId;
    this.source = source;
    this.query = query;
    const { connections, sessions, prompts } = services;
    const keeper = services.messages.keeper({ onDisk: false });
    page.own(
      { dispose: () => keeper.release() },
      connections.onDidChange(() => this.connectionChanged()),
      sessions.onDidChange(() => this.sessionsChanged()),
      page.panel.onDidChangeViewState(() => this.followWhileVisible()),
      page.onReady(() => this.stopFollowing()),
    );
    page.handle<BrowserRequests>({
      query: (wanted) => this.start(wanted),
      refresh: () => this.listing?.refresh(),
      stopScan: () => (this.listing instanceof StoredListing ? this.listing.stop() : undefined),
      pauseLive: ({ paused }) => (this.listing instanceof LiveListing ? this.listing.pause(paused) : undefined),
      clearLive: () => (this.listing instanceof LiveListing ? this.listing.clear() : undefined),
      rows: ({ start, count }, signal) => this.rows(start, count, signal),
      rowIds: ({ start, count }, signal) => this.rowIds(start, count, signal),
      takeSnapshot: async ({ query, count }, signal) => {
        const snapshot = await takeSnapshot(this.listingFor(query), count, (text) => page.progress(text), signal);
        this.listingFor(query);
        this.snapshot = snapshot;
        this.report.call();
        return snapshot.ids.size;
      },
      receiveRow: ({ query, row, sessionId }, signal) => {
        const { source: listed } = this.listingFor(query).status;
        return receiveRow(services, keeper, { connectionId, sessionId, source: listed, row }, signal);
      },
      bulk: ({ query, action, picked }, signal) => {
        const connection = connectionOf(connections, connectionId);
        const bulk = { page, prompts, connection, listing: this.listingFor(query), signal };
        return runBulk(bulk, action, messagesOf(picked, this.snapshot));
      },
      chooseColumns: ({ columns }) => prompts.chooseColumns(columns),
      askForRow: ({ rows }) => prompts.askForRow(rows),
      async groupQueue() {
        const queue = destinationOf(source);
        const destination = queue && formatDestination(queue);
        await vscode.commands.executeCommand('jms.deadLetters', { connection: connectionId, destination });
      },
      newMessage: ({ sessionId }) =>
        services.openEditor({ connectionId, destination: destinationOf(source), sessionId }),
    });
  }

  dispose(): void {
    this.listing?.dispose();
    this.following?.dispose();
    this.report.dispose();
  }

  private start(query: ListQuery): void {
    this.listing?.dispose();
    this.snapshot = undefined;
    this.query = query;
    this.connection = this.services.connections.get(this.connectionId);
    this.hasChanged('status', this.connection?.state.status);
    this.listing = this.connection && this.createListing(this.connection);
    this.hasChanged('holders', [...this.ownHolders()]);
    this.listing?.refresh();
    this.reportOffers();
    this.followWhileVisible();
    this.report.call();
  }

  private createListing({ browsing }: Connection): Listing {
    const { view, selector, search } = this.query;
    const filter = { selector: selector.trim() || undefined, search: search || undefined };
    const destination = destinationOf(this.source);
    if (destination && view === 'live') return new LiveListing(browsing, destination, filter, this.report.call);
    const source: MessageSource = destination && view === 'recent' ? { kind: 'recent', destination } : this.source;
    return new StoredListing(browsing, { source, ...filter }, this.report.call);
  }

  private connectionChanged(): void {
    const connection = this.services.connections.get(this.connectionId);
    if (connection !== this.connection) {
      this.stopFollowing();
      return this.start(this.query);
    }
    if (connection?.state.status !== 'connected') this.receive(undefined);
    this.reportOffers();
    // Refreshing also ends a request that is still waiting on the lost connection.
    if (this.hasChanged('status', connection?.state.status)) this.listing?.refresh();
    this.report.call();
  }

  private sessionsChanged(): void {
    // If the broker reports no counts, nothing else would update the list after the user's own receives and commits.
    const hasNoCounts = this.following && this.connection?.management.whyNot('counts');
    if (this.hasChanged('holders', [...this.ownHolders()]) || hasNoCounts) this.listing?.invalidate();
  }

  /** Which of the user's own sessions holds each message, by message id. A plain JMS browse does not report that. */
  private ownHolders(): Map<string, string> {
    if (!this.connection?.browsing.loadsByBrowsing || this.listing?.status.source.kind !== 'queue') return new Map();
    const sessions = this.services.sessions.all(this.connectionId);
    return new Map(
      sessions.flatMap(({ label, unacknowledged }) => unacknowledged.summaries().map(({ id }) => [id, label])),
    );
  }

  /** A hidden tab does not follow the counts, because that may mean polling an external broker. */
  private followWhileVisible(): void {
    if (!this.page.panel.visible) return this.stopFollowing();
    if (this.following) return;
    this.following = this.connection?.management.follow((overview) => this.receive(overview));
  }

  private stopFollowing(): void {
    if (!this.following) return;
    this.following.dispose();
    this.following = undefined;
    this.receive(undefined);
  }

  private receive(overview: Overview | undefined): void {
    const sample = sampleOf(overview, this.source, !this.connection?.management.whyNot('counts'));
    if (this.hasChanged('counts', sample)) this.page.emit('sample', { ...sample, time: Date.now() });
    if (this.hasChanged('facts', overview && [changeIndicatorsOf(overview, this.source)]) && overview)
      this.listing?.invalidate();
  }

  private hasChanged(what: 'counts' | 'facts' | 'status' | 'holders', value: unknown): boolean {
    const before = this.seen[what];
    this.seen[what] = JSON.stringify(value);
    return this.seen[what] !== before;
  }

  private reportList(): void {
    const removed: ListingStatus = { source: this.source, version: 0, rows: 0, total: undefined };
    const status = this.listing?.status ?? removed;
    const problem = this.connection
      ? (problemOf(this.connection) ?? status.problem)
      : 'This connection has been removed.';
    const version = Math.max(status.version, this.snapshot?.version ?? 0);
    this.page.emit('list', { ...status, version, problem, query: this.query });
  }

  private reportOffers(): void {
    const { connection, source, listing } = this;
    const destination = destinationOf(source);
    const offers: BrowserOffers = { views: {}, actions: {} };
    if (connection && listing) {
      const { browsing, management } = connection;
      if (source.kind !== 'recent') offers.views.stored = null;
      if (destination && !isWildcard(destination)) {
        offers.views.recent = browsing.whyNot('recent') ?? null;
        offers.chart = management.whyNot('counts') ?? null;
      }
      if (destination) offers.views.live = browsing.whyNotWatch(destination) ?? null;
      offers.actions = bulkOffers(connection, listing.status.source);
    }
    this.page.emit('offers', offers);
  }

  /** Throws unless the list is still the one that the page showed when the user acted. */
  private listingFor(query: ListQuery): Listing {
    if (this.listing && queryKey(query) === queryKey(this.query)) return this.listing;
    throw new Error('The list has changed, so nothing was done. Select the messages again.');
  }

  private async rows(start: number, count: number, signal: AbortSignal): Promise<Row[]> {
    const rows = (await this.listing?.rows(start, count, signal)) ?? [];
    const ids = this.snapshot?.ids;
    const holders = this.ownHolders();
    return rows.map((row) => ({
      ...row,
      heldBy: row.heldBy ?? holders.get(row.id),
      inSnapshot: ids && ids.get(row.key) === row.id,
    }));
  }

  private async rowIds(start: number, count: number, signal: AbortSignal): Promise<RowId[]> {
    const ids: RowId[] = [];
    for (let done = 0; done < count; done += 1000) {
      const rows = await this.listing?.rows(start + done, Math.min(count - done, 1000), signal);
      ids.push(...(rows ?? []).map(rowIdOf));
    }
    return ids;
  }
}
