import { brokerCommands } from './broker/commands';
import { codeCommands } from './code';
import type { Handler } from './command';
import { connectionCommands } from './connections';
import { debuggerCommands } from './debugger';
import { destinationCommands } from './destinations';
import { forwardingCommands } from './forwarding';
import { fileCommands } from './files';
import { learningCommands } from './learning';
import type { CommandId } from './manifest';
import { mapCommands } from './map';
import { messageEditorCommands } from './message-editor';
import { messageCommands } from './messages';
import { sessionCommands } from './sessions';
import { viewCommands } from './views';
import { flowCommands } from './flows';
import { waitingCommands } from './waiting';
import { deadLetterCommands } from './dead-letters';

/** The compiler holds this to the manifest: a command without a handler is an error. */
export const table: Record<CommandId, Handler> = {
  ...brokerCommands,
  ...connectionCommands,
  ...viewCommands,
  ...destinationCommands,
  ...messageCommands,
  ...messageEditorCommands,
  ...sessionCommands,
  ...forwardingCommands,
  ...fileCommands,
  ...debuggerCommands,
  ...flowCommands,
  ...waitingCommands,
  ...deadLetterCommands,
  ...codeCommands,
  ...mapCommands,
  ...learningCommands,
};
