import * as vscode from 'vscode';
import type { Connection } from '../../../bridge/connection';
import type { MessageSource } from '../../../jms/browsing';
import { isWildcard } from '../../../jms/destination';
import type { Overview } from '../../../jms/overview';
import type { BrowserRequests } from '../../protocol/browser';
import type { BrowserOffers, ListQuery, RowId } from '../../protocol/listing';
import type { BrowserState } from '../../protocol/requests';
import { destinationOf, rowIdOf, titleOf } from '../../protocol/sources';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import { connectionOf, type Services } from '../services';
import { problemOf } from '../status';
import { throttle } from '../throttle';
import { bulkOffers, runBulk } from './bulk';
import { factsOf, sampleOf } from './counts';
import type { Listing, ListingStatus } from './listing';
import { LiveListing } from './live-listing';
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
  /** The object that the listing was made for. Editing a connection may replace it. */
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
    page.own(
      connections.onDidChange(() => this.connectionChanged()),
      // A broker that tells no counts would not show the user's own receives and commits otherwise.
      sessions.onDidChange(
        () => this.following && this.connection?.management.whyNot('counts') && this.listing?.invalidate(),
      ),
      page.panel.onDidChangeViewState(() => this.followWhileVisible()),
      page.onReady(() => this.stopFollowing()),
    );
    page.handle<BrowserRequests>({
      query: (wanted) => this.start(wanted),
      refresh: () => this.listing?.refresh(),
      stopScan: () => (this.listing instanceof StoredListing ? this.listing.stop() : undefined),
      pauseLive: ({ paused }) => (this.listing instanceof LiveListing ? this.listing.pause(paused) : undefined),
      clearLive: () => (this.listing instanceof LiveListing ? this.listing.clear() : undefined),
      rows: ({ start, count }, signal) => this.listing?.rows(start, count, signal) ?? [],
      rowIds: ({ start, count }, signal) => this.rowIds(start, count, signal),
      bulk: ({ action, picked }, signal) => {
        const connection = connectionOf(connections, connectionId);
        return this.listing
          ? runBulk({ page, prompts, connection, listing: this.listing, signal }, action, picked)
          : null;
      },
      chooseColumns: ({ columns }) => prompts.chooseColumns(columns),
      askForRow: ({ rows }) => prompts.askForRow(rows),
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
    this.query = query;
    this.connection = this.services.connections.get(this.connectionId);
    this.hasChanged('status', this.connection?.state.status);
    this.listing = this.connection && this.createListing(this.connection);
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
    if (this.hasChanged('status', connection?.state.status)) this.listing?.invalidate();
    this.report.call();
  }

  /** Following may mean polling somebody's broker. */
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
    if (this.hasChanged('facts', overview && [factsOf(overview, this.source)]) && overview) this.listing?.invalidate();
  }

  private hasChanged(what: 'counts' | 'facts' | 'status', value: unknown): boolean {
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
    this.page.emit('list', { ...status, problem, query: this.query });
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

  private async rowIds(start: number, count: number, signal: AbortSignal): Promise<RowId[]> {
    const ids: RowId[] = [];
    for (let done = 0; done < count; done += 1000) {
      const rows = await this.listing?.rows(start + done, Math.min(count - done, 1000), signal);
      ids.push(...(rows ?? []).map(rowIdOf));
    }
    return ids;
  }
}
