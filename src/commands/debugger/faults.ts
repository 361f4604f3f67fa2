import type { Connection } from '../../bridge/connection';
import { chosenPartOf } from '../../jms/application-names';
import { applicationsOf, connectionsFinder } from '../../jms/applications-of';
import { type FaultKind, type FaultMoment, FAULTS, type FaultSettings, LONGEST_DELAY_MS } from '../../jms/debugging';
import type { ClientOverview } from '../../jms/overview';
import { formatNumber } from '../../jms/wording';
import type { Row } from '../../tree/row';
import { dotted } from '../../tree/text';
import { clientRow } from '../../tree/rows/clients';
import { faultRow } from '../../tree/rows/debugger/breakpoints';
import type { Handler, Target } from '../command';
import { pickDestination } from '../ui/pickers';
import { type Choice, input, pick } from '../ui/prompts';
import { pickAsRows, pickDebuggee } from './pick';

const TITLE = 'Inject Fault';
const CRASH_COST = 'Non-persistent messages and open transactions are lost, as in a real crash. It restarts by itself.';

const LOOKS: Record<FaultKind, { icon: string; description: string }> = {
  fail: { icon: 'error', description: 'the client gets an exception' },
  'lose-reply': { icon: 'question', description: 'it is stored, but the client sees a failure' },
  duplicate: { icon: 'copy', description: 'is the consumer idempotent?' },
  delay: { icon: 'watch', description: 'a slow broker' },
  cut: { icon: 'debug-disconnect', description: 'a broken network' },
  crash: { icon: 'flame', description: 'it restarts by itself' },
};

export const faultCommands = {
  async 'jms.injectFault'(context, target) {
    const debuggee = await pickDebuggee(context, target);
    const { kind, on } = await pick(faultChoices(), { title: TITLE, placeholder: 'What goes wrong' });
    const title = FAULTS[kind][on]!;
    const scope = await askForScope(debuggee.connection, target, title);
    const delayMs = kind === 'delay' ? await askForDelay(title) : undefined;
    const once = await pick(
      [
        { value: true, label: 'Once', description: `the next ${on}` },
        { value: false, label: 'Until cleared', description: `every ${on}` },
      ],
      { title, placeholder: 'How often' },
    );
    if (kind === 'crash') await context.report.confirm(`${title}?`, 'Arm the Fault', CRASH_COST);
    const { description } = await debuggee.debugging.addFault({ kind, on, once, delayMs, ...scope });
    context.report.log.info(`Armed: ${description}`);
  },

  async 'jms.removeFault'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const { faults } = await debugging.state();
    const { id } =
      target.fault ??
      (await pickAsRows(faults, (each) => faultRow(connection, each), 'Remove Fault', 'No fault is armed.'));
    await debugging.removeFault(id);
  },

  async 'jms.cutConnection'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const { clientId, connectionId, address } = target.client ?? (await pickClient(connection, 'Cut Connection'));
    const whose = chosenPartOf(clientId) ? `of ${clientId}` : `from ${address}`;
    await context.report.confirm(
      `Cut the connection ${whose}?`,
      'Cut Connection',
      'Its open transactions are rolled back, and what waits for its plain subscribers and temporary queues is lost.',
    );
    await debugging.cutConnection(connectionId);
    context.report.done(`Cut the connection ${whose}`);
  },

  async 'jms.crashBroker'(context, target) {
    const debuggee = await pickDebuggee(context, target);
    const loss = (await context.broker.describeStop()) || 'No message or transaction would be lost.';
    await context.report.confirm('Crash the broker now?', 'Crash Broker', `${loss} The broker restarts by itself.`);
    await debuggee.debugging.crash();
    context.report.done('The broker crashed, and is back');
  },
} satisfies Record<string, Handler>;

function faultChoices(): Choice<Pick<FaultSettings, 'kind' | 'on'>>[] {
  return (Object.keys(FAULTS) as FaultKind[]).flatMap((kind) =>
    Object.entries(FAULTS[kind]).map(([on, label]) => ({
      value: { kind, on: on as FaultMoment },
      label,
      ...LOOKS[kind],
    })),
  );
}

async function askForScope(
  connection: Connection,
  { destination, client }: Target,
  title: string,
): Promise<Pick<FaultSettings, 'destination' | 'clientId'>> {
  const scope = { destination: destination ?? null, clientId: client?.clientId ?? null };
  if (destination || client) return scope;
  const where = await pick(
    [
      { value: 'any', label: 'Anywhere', description: 'any client, any destination', icon: 'globe' },
      { value: 'destination', label: 'On a destination', description: 'or a wildcard', icon: 'inbox' },
      { value: 'client', label: 'For a client', description: 'by its client id', icon: 'plug' },
    ],
    { title, placeholder: 'Where' },
  );
  if (where === 'destination') scope.destination = await pickDestination(connection, {}, { title, wildcards: true });
  if (where === 'client') scope.clientId = (await pickClient(connection, title)).clientId;
  return scope;
}

async function pickClient({ management }: Connection, title: string): Promise<ClientOverview> {
  const overview = await management.overview();
  const connectionsOf = connectionsFinder(overview.clients);
  const all = (applicationsOf(overview) ?? []).flatMap((application) =>
    connectionsOf(application).map((client) => ({ application, client })),
  );
  const rowOf = ({ application, client }: (typeof all)[number]): Row => {
    const row = clientRow(client);
    return { ...row, label: application.name, description: dotted(row.label, row.description) };
  };
  return (await pickAsRows(all, rowOf, title, 'No application is connected.')).client;
}

export function askForDelay(title: string): Promise<number> {
  const range = `from 1 to ${formatNumber(LONGEST_DELAY_MS)}`;
  return input({
    title,
    prompt: `Milliseconds, ${range}`,
    value: '2000',
    parse(text) {
      const ms = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
      if (ms < 1 || ms > LONGEST_DELAY_MS) throw new Error(`Enter a whole number of milliseconds ${range}.`);
      return ms;
    },
  });
}
