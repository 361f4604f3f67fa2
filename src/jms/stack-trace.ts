import type { StackFrame } from './listeners';

/** `at app//com.acme.Orders.on(Orders.java:12)`. A class loader and a module may come before the class. */
const FRAME =
  /\bat (?:[^\s/(]{0,200}\/){0,2}([\p{L}\p{N}_$.]{1,500})\.([^\s.(]{1,200})\(([^\s():/\\]{1,200}\.\w{1,10}):(\d{1,7})\)/gu;

/** Splits a text into its frames and the text between them. Together the parts are the whole text. */
export function splitAtFrames(text: string): { text: string; frame?: StackFrame }[] {
  const parts: { text: string; frame?: StackFrame }[] = [];
  let end = 0;
  for (const { 0: whole, 1: className, 2: method, 3: file, 4: line, index } of text.matchAll(FRAME)) {
    const start = index + 'at '.length;
    const frame = { className: className!, method: method!, file: file!, line: Number(line) };
    parts.push({ text: text.slice(end, start) }, { text: whole.slice('at '.length), frame });
    end = index + whole.length;
  }
  return [...parts, { text: text.slice(end) }];
}

export const hasFrames = (text: string): boolean => splitAtFrames(text).length > 1;
