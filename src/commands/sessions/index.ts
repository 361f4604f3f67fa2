import type { Handlers } from '../command';
import type { sessions as feature } from '../manifest/sessions';
import { keptSendsCommands } from './kept-sends';
import { receiveCommands } from './receive';
import { stepCommands } from './steps';
import { subscriberCommands } from './subscribers';

export const sessionCommands: Handlers<typeof feature> = {
  ...stepCommands,
  ...receiveCommands,
  ...subscriberCommands,
  ...keptSendsCommands,
};
