import { broker } from './broker';
import { code } from './code';
import { connections } from './connections';
import { messageDebugger } from './debugger';
import { destinations } from './destinations';
import type { Feature } from './feature';
import { forwarding } from './forwarding';
import { files } from './files';
import { generateManifest } from './generate';
import { learning } from './learning';
import { map } from './map';
import { messageEditor } from './message-editor';
import { messages } from './messages';
import { sessions } from './sessions';
import { views } from './views';
import { flows } from './flows';
import { waiting } from './waiting';
import { deadLetters } from './dead-letters';

/** A new feature is a file beside this one, a line here, and its handlers in ../table.ts. */
const features = [
  // Settings appear in this order.
  broker,
  connections,
  views,
  destinations,
  messages,
  messageEditor,
  sessions,
  forwarding,
  files,
  messageDebugger,
  flows,
  waiting,
  deadLetters,
  code,
  map,
  learning,
] as const;

type KeysIn<F, Part extends string> = F extends Record<Part, infer Table> ? keyof Table : never;
export type CommandIdOf<F> = KeysIn<F, 'commands'>;
export type CommandId = CommandIdOf<(typeof features)[number]>;
export type SettingId = KeysIn<(typeof features)[number], 'settings'>;

export const allFeatures: readonly Feature[] = features;
export const commandIds = allFeatures.flatMap(({ commands = {} }) => Object.keys(commands)) as CommandId[];

/** What the extension declares to VS Code. `npm run manifest` writes it into package.json. */
export const manifest = /* @__PURE__ */ generateManifest(allFeatures);
