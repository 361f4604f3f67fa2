import { isAscii } from 'node:buffer';
import { asBuffer, ByteReader } from '../bytes';
import { HEADER_ENTRIES } from '../core-format/properties';
import * as core from '../core-format/values';
import type { Message } from '../message';
import { readValue, skipValue } from '../primitives';
import { decodeProperties, hasCoreProperties } from '../properties';
import type { TypedValue } from '../values';
import { type Budget, spend, stepsToCopy } from './budget';

/** Properties up to this size are decoded all at once, which takes a few milliseconds at worst. */
export const SMALL_BYTES = 65_536;
const STEPS_AN_ENTRY = 60;

/** A message's properties, decoded when the first is needed. Selectors that test the same message can share one. */
export class Properties {
  private readonly message: Message;
  private decoded: { get(name: string, budget: Budget): TypedValue | undefined } | undefined;

  constructor(message: Message) {
    this.message = message;
  }

  get(name: string, budget: Budget): TypedValue | undefined {
    const { message } = this;
    this.decoded ??=
      (message.properties?.length ?? 0) <= SMALL_BYTES ? decodeProperties(message) : new LargeProperties(message);
    return this.decoded.get(name, budget);
  }
}

/** Where a value lies, and how many values it is made of. */
interface Entry {
  start: number;
  end: number;
  parts: number;
  value?: TypedValue;
}

/**
 * Decodes only the requested values, so that one huge value does not slow the rest. The work is done once, but each
 * selector pays for it as if it were the first, so its result does not depend on the others.
 */
class LargeProperties {
  private readonly bytes: Buffer;
  private readonly isCore: boolean;
  private readonly entries = new Map<string, Entry>();
  /** How far the entries have been listed, and the steps that took. A selector can run out of steps on the way. */
  private listed: { offset: number; left: number; steps: number };
  /** The evaluation that is under way, known by its budget, and the values that it has paid for. */
  private payer: { budget: Budget; paid: Set<Entry> } | undefined;

  constructor(message: Message) {
    this.bytes = asBuffer(message.properties!);
    this.isCore = hasCoreProperties(message);
    const reader = new ByteReader(this.bytes);
    const left = this.isCore ? core.readEntryCount(reader) : reader.int();
    this.listed = { offset: reader.offset, left, steps: 0 };
  }

  get(name: string, budget: Budget): TypedValue | undefined {
    if (this.payer?.budget !== budget) {
      this.listEntries(budget);
      this.payer = { budget, paid: new Set() };
    }
    const entry = this.entries.get(name);
    if (!entry) return undefined;
    const bytes = this.bytes.subarray(entry.start, entry.end);
    if (!this.payer.paid.has(entry)) {
      // ASCII is copied as a block. The first five bytes may be a tag and a length.
      const copied = this.isCore || isAscii(bytes.subarray(5));
      spend(budget, entry.parts * STEPS_AN_ENTRY + (copied ? stepsToCopy(bytes.length) : bytes.length));
      this.payer.paid.add(entry);
    }
    return (entry.value ??= (this.isCore ? core.readValue : readValue)(new ByteReader(bytes)));
  }

  private listEntries(budget: Budget): void {
    const { listed } = this;
    const stepsBefore = budget.steps;
    spend(budget, listed.steps);
    for (const reader = new ByteReader(this.bytes, listed.offset); listed.left > 0; listed.left--) {
      const name = this.isCore ? core.readSimpleString(reader) : reader.shortUtf();
      const entry = { start: reader.offset, end: 0, parts: 0 };
      spend(budget, STEPS_AN_ENTRY + (this.isCore ? name.length : entry.start - listed.offset));
      if (this.isCore) core.skipValue(reader);
      else skipValue(reader, () => spend(budget, entry.parts++ === 0 ? 0 : 2));
      listed.offset = entry.end = reader.offset;
      listed.steps = stepsBefore - budget.steps;
      this.entries.set(name, entry);
    }
    if (this.isCore) for (const name of HEADER_ENTRIES) this.entries.delete(name);
  }
}
