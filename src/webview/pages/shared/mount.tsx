import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { type FunctionComponent, render } from 'preact';
import { announceReady } from './host';
import { Tasks } from './task';

export function mount(Page: FunctionComponent): void {
  render(
    <Tasks>
      <Page />
    </Tasks>,
    document.getElementById('root')!,
  );
  announceReady();
}
