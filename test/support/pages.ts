// Page objects for the message editor and the browser, and a second client to set up and check their broker.
import { expect, type FrameLocator, type Locator } from '@playwright/test';
import { createOpenWireMessaging } from '../../src/bridge/messaging/openwire/index.ts';
import { type Body, encodeBody } from '../../src/jms/body.ts';
import { formatDestination, parseDestination } from '../../src/jms/destination.ts';
import { createMessage, type Message } from '../../src/jms/message.ts';
import { encodeProperties } from '../../src/jms/properties.ts';
import type { TypedValue } from '../../src/jms/values.ts';
import type { Workbench } from './vscode/index.ts';

/** A window's first webview also has to install VS Code's service worker. */
const FIRST_LOAD = { timeout: 60_000 };

export function message(
  to: string,
  body: string | Body,
  properties: Record<string, TypedValue> = {},
  headers: Partial<Message> = {},
) {
  return createMessage({
    destination: parseDestination(to),
    properties: encodeProperties(new Map(Object.entries(properties))),
    ...encodeBody(typeof body === 'string' ? { type: 'text', text: body } : body),
    ...headers,
  });
}

/** What Java writes for `new com.example.Order(3, "tea")`, a class with the fields `int quantity` and `String item`. */
export const SERIALIZED_ORDER = Buffer.from(
  '\xac\xed\0\x05sr\0\x11com.example.Order\0\0\0\0\0\0\0\x01\x02\0\x02I\0\x08quantityL\0\x04itemt\0\x12Ljava/lang/String;xp' +
    '\0\0\0\x03t\0\x03tea',
  'latin1',
);

/** Stands in for the user's application. Unless told otherwise, it gives up on a message at the first roll back. */
export class Peer {
  readonly messaging;

  constructor(port: number, redeliveryLimit = 0) {
    const addresses = [{ host: '127.0.0.1', port, secure: false }];
    this.messaging = createOpenWireMessaging({ protocol: 'openwire', addresses }, { redeliveryLimit });
  }

  async send(messages: Message[]) {
    const session = await this.messaging.openSession({ mode: 'transacted' });
    for (let start = 0; start < messages.length; start += 500) {
      await Promise.all(messages.slice(start, start + 500).map((each) => session.send(each)));
    }
    await session.commit();
    await session.close();
  }

  async browse(queue: string) {
    const found: Message[] = [];
    for await (const each of this.messaging.browse(parseDestination(queue))) found.push(each);
    return found;
  }

  /** Receives in a transaction, which the caller ends. */
  async hold(queue: string, count = 1, clientId?: string) {
    const session = await this.messaging.openSession({ mode: 'transacted', clientId });
    const consumer = await session.createConsumer({ destination: parseDestination(queue) });
    const messages: Message[] = [];
    while (messages.length < count) {
      const received = await consumer.receive({ waitMs: 20_000 });
      if (!received) throw new Error(`${queue} gave ${messages.length} of ${count} messages.`);
      messages.push(received);
    }
    return { session, messages };
  }

  async take(queue: string, count: number, end: 'commit' | 'rollBack') {
    const { session } = await this.hold(queue, count);
    await session[end]();
    await session.close();
  }
}

class WebviewPage {
  readonly frame: FrameLocator;
  readonly result: Locator;
  readonly detail: Locator;
  readonly body: Locator;

  constructor(readonly workbench: Workbench) {
    this.frame = workbench.webview();
    this.result = this.frame.getByRole('status', { name: 'Result' });
    this.detail = this.frame.getByRole('region', { name: 'Message', exact: true });
    this.body = this.frame.getByRole('group', { name: 'Body content' });
  }

  button(name: string | RegExp) {
    return this.frame.getByRole('button', { name, exact: true });
  }

  tab(name: string) {
    return this.frame.getByRole('tab', { name, exact: true });
  }

  field(label: string) {
    return this.frame.locator(':is(input, textarea, select)').and(this.frame.getByLabel(label, { exact: true }));
  }

  /** Presses Tab until the control has the focus, which fails if the keyboard cannot reach it. */
  async tabTo(control: Locator, key = 'Tab') {
    await expect(control).toBeVisible();
    const focused = () => control.evaluate((element) => element.matches(':focus'));
    for (let left = 40; left > 0 && !(await focused()); left--) await this.workbench.page.keyboard.press(key);
    await expect(control).toBeFocused();
  }

  /** A header's or property's row in the detail pane. */
  value(name: string) {
    return this.detail.getByRole('row').filter({ has: this.frame.getByRole('rowheader', { name, exact: true }) });
  }
}

export { WebviewPage as Viewer };

export class Editor extends WebviewPage {
  /** Send Message from the palette, with one broker connected. */
  static async open(workbench: Workbench, destination?: string) {
    await workbench.runCommand('JMS: Send Message');
    await expect(workbench.tab('Send Message')).toBeVisible();
    const editor = new Editor(workbench);
    await editor.field('Destination').fill(destination ?? '', FIRST_LOAD);
    return editor;
  }

  async addRow(noun: 'Property' | 'Entry' | 'Value', name: string | undefined, type: string, text: string) {
    const label = `${noun} ${(await this.button(new RegExp(`^Remove ${noun} `)).count()) + 1}`;
    await this.button(`Add ${noun}`).click();
    if (name !== undefined) await this.field(`${label} name`).fill(name);
    await this.field(`${label} type`).selectOption(type);
    if (type !== 'null') await this.field(`${label} value`).fill(text);
  }

  async send() {
    if (await this.button('Dismiss').isVisible()) await this.button('Dismiss').click();
    await this.button(/^Send to /).click();
    await expect(this.result).toHaveText(/^Sent \d+ messages? to /);
  }
}

export class Browser extends WebviewPage {
  readonly grid = this.frame.getByRole('grid');
  readonly rows = this.grid.getByRole('rowgroup').getByRole('row');
  readonly count = this.frame.getByRole('status', { name: 'Count' });

  static async open(workbench: Workbench, destination: string, command = 'JMS: Browse Messages', connection?: string) {
    await workbench.runCommand(command);
    if (connection) await workbench.quickInput.pick(connection);
    await chooseDestination(workbench, destination);
    const browser = new Browser(workbench);
    await expect(browser.frame.getByRole('heading', { level: 1 })).toHaveText(
      parseDestination(destination).name,
      FIRST_LOAD,
    );
    return browser;
  }

  row(text: string | RegExp) {
    return this.rows.filter({ hasText: text });
  }

  /** Clicks the row's number, where no value offers to become a selector. */
  select(text: string | RegExp, ...modifiers: ('Shift' | 'ControlOrMeta')[]) {
    return this.row(text).locator('.row-number').click({ modifiers });
  }

  async filter(label: 'Selector' | 'Search', text: string) {
    await this.field(label).fill(text);
    await this.field(label).press('Enter');
  }
}

/** Answers the destination picker. Its list follows what is typed a moment later, and ignores Enter until then. */
export async function chooseDestination({ quickInput }: Workbench, destination: string) {
  await expect(quickInput.input).toHaveAttribute('placeholder', /type a name/i);
  await quickInput.input.fill(formatDestination(parseDestination(destination)));
  await quickInput.rows.filter({ hasText: parseDestination(destination).name.slice(-2) + 'as typed' }).click();
  await expect(quickInput.widget).toBeHidden();
}

const prepared = new WeakMap<Workbench, { peer: Peer; violations: string[] }>();

/** The reports of our pages' Content Security Policy since the window was prepared. */
export const violationsIn = (workbench: Workbench) => prepared.get(workbench)?.violations;

/** Starts the window's broker, once, and closes the tabs of the test before. */
export async function prepare(workbench: Workbench) {
  const known = prepared.get(workbench);
  if (known) {
    await workbench.runCommand('View: Close All Editors');
    await expect(workbench.tab(/./)).toHaveCount(0);
    return known;
  }
  const fresh = { peer: new Peer(workbench.ports.openWire), violations: [] as string[] };
  workbench.page.on('console', (entry) => {
    // Of all the policies in the window, only our pages' has a script nonce without a hash or a source beside it.
    if (/Content Security Policy.*(default-src 'none'|-src 'nonce-[\w-]{36}')/s.test(entry.text()))
      fresh.violations.push(entry.text());
  });
  await workbench.openSideBar();
  await workbench.runCommand('JMS: Start Broker');
  // A window that has just opened is busy for a while.
  await expect(workbench.tree.row('Queues')).toBeVisible(FIRST_LOAD);
  prepared.set(workbench, fresh);
  return fresh;
}
