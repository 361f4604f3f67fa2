import { codeConnection } from './code/connection';
import type { Handlers } from './command';
import type { map as feature } from './manifest/map';

export const mapCommands: Handlers<typeof feature> = {
  /** The map needs no broker, so this neither connects nor starts one. */
  'jms.showMap'(context, { connection = codeConnection(context) }) {
    const title = connection.debugging ? 'System Map' : `System Map of ${connection.name}`;
    context.panels.show('map', title, { connectionId: connection.id });
  },
};
