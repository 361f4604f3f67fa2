import * as z from 'zod';
import { compileTemplate } from '../../debugger/stubs/template';
import { formatDestination } from '../../jms/destination';
import type { Stub } from '../../jms/testing';
import { destination, destinationPattern, duration, reading, selector } from './fields';
import { chosen, idOrAll } from './faults';
import { defineOperation, InputError } from './operation';

const template = z.string().transform(reading((text) => (compileTemplate(text), text)));

const stub = z.object({
  id: z.string(),
  description: z.string(),
  destination: z.string(),
  selector: z.string().nullable(),
  body: z.string().nullable(),
  properties: z.record(z.string(), z.unknown()),
  type: z.string().nullable(),
  replyTo: z.string().nullable(),
  delayMs: z.number(),
  never: z.boolean(),
  hits: z.number().describe('how many requests it has consumed'),
});

function toJson({ destination, replyTo, ...rest }: Stub): z.infer<typeof stub> {
  return { ...rest, destination: formatDestination(destination), replyTo: replyTo && formatDestination(replyTo) };
}

export const stubAdd = defineOperation({
  name: 'stub-add',
  description: 'Add a stub, which consumes requests and answers them. Of several that match, the newest answers.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({
    destination: destinationPattern,
    selector,
    body: template.optional().describe("the reply's text, with placeholders such as ${body order.id}"),
    properties: z
      .record(z.string().min(1), z.union([z.string(), z.number(), z.boolean()]))
      .optional()
      .describe("the reply's properties; a text can have placeholders"),
    type: z.string().optional().describe("the reply's JMSType"),
    replyTo: destination.optional().describe('where the reply goes if the request has no JMSReplyTo'),
    delayMs: duration.optional().describe('how late the reply is sent'),
    never: z.boolean().optional().describe('consume the requests and never reply'),
  }),
  result: stub,
  async run({ debugging }, { destination, selector, never = false, ...reply }) {
    const [contradicting] = never ? Object.entries(reply).filter(([, value]) => value !== undefined) : [];
    if (contradicting) throw new InputError(contradicting[0], 'A stub that never replies has no use for it.');
    const { body = null, properties = {}, type = null, replyTo = null, delayMs = 0 } = reply;
    for (const [name, value] of Object.entries(properties)) {
      const problem = typeof value === 'string' && template.safeParse(value).error?.issues[0]?.message;
      if (problem) throw new InputError(`properties.${name}`, problem);
    }
    const settings = { destination, selector: selector ?? null, body, properties, type, replyTo, delayMs, never };
    return toJson(await debugging!.addStub(settings));
  },
});

export const stubList = defineOperation({
  name: 'stub-list',
  description: 'List the stubs.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({}),
  result: z.object({ stubs: z.array(stub) }),
  run: async ({ debugging }) => ({ stubs: (await debugging!.state()).stubs.map(toJson) }),
});

export const stubRemove = defineOperation({
  name: 'stub-remove',
  description: 'Remove a stub, or all of them. Its late replies are not sent.',
  effect: 'changes',
  embeddedOnly: true,
  input: z.strictObject({ id: idOrAll('stub') }),
  result: z.object({ removed: z.number() }),
  async run({ debugging }, { id }) {
    const stubs = chosen((await debugging!.state()).stubs, id, 'stub');
    for (const each of stubs) await debugging!.removeStub(each.id);
    return { removed: stubs.length };
  },
});
