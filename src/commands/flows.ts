import type { Handlers } from './command';
import type { flows as feature } from './manifest/flows';

export const flowCommands: Handlers<typeof feature> = {};
