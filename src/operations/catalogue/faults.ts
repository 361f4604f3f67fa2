import * as z from 'zod';
import { type Breakpoint, type Fault, FAULTS, LONGEST_DELAY_MS } from '../../jms/debugging';
import { formatDestination, sameDestination } from '../../jms/destination';
import { counted, formatNumber, listOf } from '../../jms/wording';
import { destinationPattern, duration, queueTo, selector } from './fields';
import { defineOperation, InputError, type Operation } from './operation';

// The debugger's faults, breakpoints and pauses.

export const idOrAll = (what: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`the id of the ${what}; all of them by default`);

/** The one with this id, or all without an id. */
export function chosen<T extends { id: string }>(all: T[], id: string | undefined, what: string): T[] {
  const found = all.filter((each) => id === undefined || each.id === id);
  if (id !== undefined && found.length === 0) throw new InputError('id', `There is no ${what} with this id.`);
  return found;
}

const removed = z.object({ removed: z.number() });
const kind = z.enum(['fail', 'lose-reply', 'duplicate', 'delay', 'cut', 'crash']);
const on = z.enum(['send', 'commit', 'delivery']);

const fault = z.object({
  id: z.string(),
  description: z.string(),
  kind,
  on,
  destination: z.string().nullable(),
  clientId: z.string().nullable(),
  once: z.boolean(),
  delayMs: z.number().optional(),
  hits: z.number(),
});

function faultJson({ destination, ...rest }: Fault): z.infer<typeof fault> {
  return { ...rest, destination: destination && formatDestination(destination) };
}

export const faultAdd = defineOperation({
  name: 'fault-add',
  description: 'Arm a fault for the next send, commit or delivery, or for all of them.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({
    kind: kind.describe('what goes wrong'),
    on: on.describe('the moment at which it strikes'),
    destination: destinationPattern
      .optional()
      .describe('only here; a commit matches if it sends to or consumes from it'),
    clientId: z.string().min(1).optional().describe('only for the client with this id'),
    once: z.boolean().default(true).describe('strike only once'),
    delayMs: duration.optional().describe('how long a delay lasts'),
  }),
  result: fault,
  async run({ debugging }, { kind, on, destination = null, clientId = null, once, delayMs }) {
    if (!FAULTS[kind][on]) {
      throw new InputError('on', `The fault "${kind}" can strike on: ${listOf(Object.keys(FAULTS[kind]))}.`);
    }
    if (kind !== 'delay' && delayMs !== undefined) throw new InputError('delayMs', 'Only the fault "delay" takes it.');
    if (kind === 'delay' && !(delayMs && delayMs <= LONGEST_DELAY_MS)) {
      throw new InputError('delayMs', `A delay needs from 1 to ${formatNumber(LONGEST_DELAY_MS)} ms.`);
    }
    return faultJson(await debugging!.addFault({ kind, on, destination, clientId, once, delayMs }));
  },
});

export const faultList = defineOperation({
  name: 'fault-list',
  description: 'List the armed faults.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({ faults: z.array(fault) }),
  run: async ({ debugging }) => ({ faults: (await debugging!.state()).faults.map(faultJson) }),
});

export const faultRemove = defineOperation({
  name: 'fault-remove',
  description: 'Remove a fault, or all of them.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({ id: idOrAll('fault') }),
  result: removed,
  async run({ debugging }, { id }) {
    const faults = chosen((await debugging!.state()).faults, id, 'fault');
    for (const each of faults) await debugging!.removeFault(each.id);
    return { removed: faults.length };
  },
});

export const crash = defineOperation({
  name: 'crash',
  description: 'Crash the broker now, and wait until it is back. What it had not stored is lost.',
  effect: 'destroys',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({}),
  async run({ debugging, name }, _input, { confirm }) {
    await confirm?.(`Crash ${name}? Non-persistent messages and open transactions are lost.`);
    await debugging!.crash();
    return {};
  },
});

export const cut = defineOperation({
  name: 'cut',
  description: "Cut a client's connection, or those of all applications, as a network failure would.",
  effect: 'destroys',
  embeddedOnly: true,
  input: z.strictObject({ clientId: z.string().optional().describe('the client id; all applications by default') }),
  result: z.object({ cut: z.number() }),
  async run({ debugging, management }, { clientId }, context) {
    const { clients = [] } = await management.overview(context);
    const targets = clients.filter((client) => (clientId === undefined ? !client.own : client.clientId === clientId));
    if (targets.length === 0 && clientId !== undefined)
      throw new InputError('clientId', 'No such client is connected.');
    const loss =
      'Open transactions are rolled back, and what waits for plain subscribers and temporary queues is lost.';
    if (targets.length > 0) await context.confirm?.(`Cut ${counted(targets.length, 'connection')}? ${loss}`);
    // A connection may close by itself meanwhile.
    const outcomes = await Promise.allSettled(
      targets.map(({ connectionId }) => debugging!.cutConnection(connectionId)),
    );
    return { cut: outcomes.filter(({ status }) => status === 'fulfilled').length };
  },
});

const breakpoint = z.object({
  id: z.string(),
  destination: z.string(),
  selector: z.string().nullable(),
  hits: z.number(),
});

function breakpointJson({ destination, ...rest }: Breakpoint): z.infer<typeof breakpoint> {
  return { ...rest, destination: formatDestination(destination) };
}

export const breakpointAdd = defineOperation({
  name: 'breakpoint-add',
  description: 'Add a breakpoint, which holds a matching message before delivery. Those behind it wait.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({ destination: destinationPattern, selector }),
  result: breakpoint,
  run: async ({ debugging }, { destination, selector = null }) =>
    breakpointJson(await debugging!.addBreakpoint({ destination, selector })),
});

export const breakpointList = defineOperation({
  name: 'breakpoint-list',
  description: 'List the breakpoints, the messages that they hold, and the paused queues.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({
    breakpoints: z.array(breakpoint),
    held: z.array(
      z.object({
        id: z.string(),
        destination: z.string(),
        messageId: z.string(),
        preview: z.string(),
        waiting: z.number().describe('how many messages wait behind it'),
      }),
    ),
    paused: z.array(z.string()),
  }),
  async run({ debugging }) {
    const { breakpoints, held, paused } = await debugging!.state();
    return {
      breakpoints: breakpoints.map(breakpointJson),
      held: held.map(({ id, message, waiting }) => ({
        id,
        destination: formatDestination(message.destination),
        messageId: message.id,
        preview: message.preview,
        waiting,
      })),
      paused: paused.map(formatDestination),
    };
  },
});

export const breakpointRemove = defineOperation({
  name: 'breakpoint-remove',
  description: 'Remove a breakpoint, or all of them, and release what it holds.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({ id: idOrAll('breakpoint') }),
  result: removed,
  async run({ debugging }, { id }) {
    const breakpoints = chosen((await debugging!.state()).breakpoints, id, 'breakpoint');
    for (const each of breakpoints) await debugging!.removeBreakpoint(each.id);
    return { removed: breakpoints.length };
  },
});

export const breakpointRelease = defineOperation({
  name: 'breakpoint-release',
  description: 'Release a held message, or all of them.',
  effect: 'destroys',
  embeddedOnly: true,
  input: z.strictObject({
    id: idOrAll('held message'),
    action: z
      .enum(['release', 'step', 'drop'])
      .default('release')
      .describe('step also holds the next message, and drop deletes the message'),
  }),
  result: z.object({ released: z.number() }),
  async run({ debugging }, { id, action }, { confirm }) {
    const held = chosen((await debugging!.state()).held, id, 'held message');
    if (action === 'drop' && held.length > 0) await confirm?.(`Drop ${counted(held.length, 'held message')}?`);
    for (const each of held) await debugging!.resolveHeld(each.id, action);
    return { released: held.length };
  },
});

const pauseInput = z.strictObject({ queue: queueTo('hold back') });

function pausing(name: string, description: string, paused: boolean): Operation<typeof pauseInput, object> {
  return {
    name,
    description,
    effect: 'changes',
    embeddedOnly: true,
    input: pauseInput,
    result: z.object({}),
    async run({ debugging }, { queue }) {
      if (!paused && !(await debugging!.state()).paused.some((each) => sameDestination(each, queue))) {
        throw new InputError('queue', `${formatDestination(queue)} is not paused.`);
      }
      await debugging!.setPaused(queue, paused);
      return {};
    },
  };
}

export const pause = pausing('pause', 'Pause a queue, which then takes messages and delivers none.', true);
export const resume = pausing('resume', 'Resume a paused queue.', false);
