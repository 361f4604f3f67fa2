import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import type { ComponentChildren, HTMLAttributes, VNode } from 'preact';

// The toolkit is archived upstream, so this is the only module that knows it.

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

type Appearance = 'primary' | 'secondary' | 'icon';

declare module 'preact' {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- JSX is extended in no other way.
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': HTMLAttributes<HTMLElement> & { appearance: Appearance };
      'vscode-progress-ring': HTMLAttributes<HTMLElement>;
    }
  }
}

export function ToolkitButton(
  props: HTMLAttributes<HTMLElement> & { appearance: Appearance; children: ComponentChildren },
): VNode {
  return <vscode-button {...props} />;
}

export function Spinner(): VNode {
  return <vscode-progress-ring aria-hidden="true" />;
}
