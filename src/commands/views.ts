import * as vscode from 'vscode';
import type { Handlers } from './command';
import type { Context } from './context';
import type { views as feature } from './manifest/views';
import { setContextKey } from './status';

export const viewCommands: Handlers<typeof feature> = {
  /** The tree follows each key stroke, and Escape puts it back. */
  async 'jms.filter'(context) {
    const before = context.explorer.filter;
    const text = await vscode.window.showInputBox({
      title: 'Filter Destinations',
      prompt: 'Shows the destinations, subscriptions and clients whose names hold all of these words',
      value: before,
      validateInput: (typed) => void setFilter(context, typed),
    });
    setFilter(context, text ?? before);
  },
  'jms.clearFilter': (context) => setFilter(context, ''),
};

function setFilter({ explorer }: Context, text: string): void {
  explorer.filter = text;
  setContextKey('jms.filtered', explorer.filter !== '');
}
