import type { Handlers } from './command';
import type { waiting as feature } from './manifest/waiting';

export const waitingCommands: Handlers<typeof feature> = {};
