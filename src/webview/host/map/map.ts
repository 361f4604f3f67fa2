import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import * as vscode from 'vscode';
import { formatDestination } from '../../../jms/destination';
import { LiveMap } from '../../../operations/map/live-map';
import type { MapLayout, MapOutline } from '../../../operations/map/outline';
import type { MapRequests, MapState } from '../../protocol/map';
import { commandToShow } from '../browser/command';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import type { PageKind } from '../page-kind';
import { connectionOf } from '../services';

export const mapPage: PageKind<MapState> = {
  identity: ({ connectionId }) => `map ${connectionId}`,
  keptId: () => undefined,
  host(page, services, { connectionId }) {
    const { connections, code, cliPath } = services;
    const live = new LiveMap();
    page.own(
      live,
      page.panel.onDidChangeViewState(() => page.panel.visible || live.dispose()),
    );
    handleMessages(page, services);
    page.handle<MapRequests>({
      async systemMap({ includeTests }, signal) {
        const index = await code();
        await shown(page);
        signal.throwIfAborted();
        const filesOfClass = async (name: string): Promise<string[]> =>
          (await index.filesOfClass(name)).map(({ fsPath }) => fsPath);
        return live.read(connections.get(connectionId), { places: index.places(), filesOfClass }, includeTests);
      },

      layOutMap: (outline, signal) => layOutApart(path.join(path.dirname(cliPath), 'map-layout.js'), outline, signal),

      async openCode({ root, file, line }) {
        const all = (await code()).places();
        const places = all.filter((place) => place.root === root && place.file === file && place.line === line);
        await vscode.commands.executeCommand('jms.goToCode', { places });
      },

      async showMessages({ destination }) {
        const connection = connectionOf(connections, connectionId);
        await vscode.commands.executeCommand(commandToShow(connection, destination), {
          connection,
          destination: formatDestination(destination),
        });
      },
    });
  },
};

/** Resolves once the tab is on show. */
function shown({ panel }: Page): Promise<void> {
  if (panel.visible) return Promise.resolve();
  return new Promise((resolve) => {
    const listening = panel.onDidChangeViewState(() => {
      if (!panel.visible) return;
      listening.dispose();
      resolve();
    });
  });
}

/** A layout of hundreds of nodes would block the page or the extension host, so each gets a thread. */
async function layOutApart(script: string, outline: MapOutline, signal: AbortSignal): Promise<MapLayout> {
  const worker = new Worker(script, { workerData: outline });
  try {
    const [layout] = (await once(worker, 'message', { signal })) as [MapLayout];
    return layout;
  } finally {
    void worker.terminate();
  }
}
