import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as vscode from 'vscode';
import { Page } from '../../src/webview/host/page.ts';
import type { ToHost, ToPage } from '../../src/webview/protocol/channel.ts';
import type { Requests } from '../../src/webview/protocol/requests.ts';

describe('a request that its page cancels', () => {
  function replyWhenItThrows(errorOf: (signal: AbortSignal) => unknown) {
    const fromPage = new vscode.EventEmitter<ToHost>();
    const reply = Promise.withResolvers<ToPage>();
    const webview = { onDidReceiveMessage: fromPage.event, postMessage: reply.resolve };
    const page = new Page({ webview, onDidDispose: new vscode.EventEmitter().event } as unknown as vscode.WebviewPanel);
    page.handle<Pick<Requests, 'beginTransaction'>>({
      async beginTransaction(_params, signal) {
        await once(signal, 'abort');
        throw errorOf(signal);
      },
    });
    fromPage.fire({ kind: 'request', id: 1, name: 'beginTransaction', params: {} });
    fromPage.fire({ kind: 'cancel', id: 1 });
    return reply.promise.finally(() => page.dispose());
  }

  it('is reported as cancelled if that is all that happened', async () => {
    assert.deepEqual(await replyWhenItThrows((signal) => signal.reason), { kind: 'cancelled', id: 1 });
  });

  it('keeps an error that says more, even one that mentions the cancel', async () => {
    const message = 'This operation was aborted. The broker may or may not have stored the message.';
    const reply = await replyWhenItThrows((signal) => new Error(message, { cause: signal.reason }));
    assert.deepEqual(reply, { kind: 'failure', id: 1, message });
  });
});
