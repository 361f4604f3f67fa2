// A broker.xml has most of its values as the text of an element. No error quotes a value, which may be a password.
import { ConfigElement } from '../element';

/** A child that Artemis's schema allows once. */
export function only(parent: ConfigElement | undefined, name: string): ConfigElement | undefined {
  const [first, second] = parent?.children(name) ?? [];
  if (second) throw second.error(`<${parent!.name}> can have only one <${name}>.`);
  return first;
}

/** The children of a list such as `<diverts>`. */
export function listOf(parent: ConfigElement, list: string, name: string): ConfigElement[] {
  return only(parent, list)?.children(name) ?? [];
}

export function textOf(parent: ConfigElement, name: string): string {
  const text = only(parent, name)?.text();
  if (!text) throw parent.error(`<${parent.name}> needs <${name}>.`);
  return text;
}

/** Artemis's schema allows 1 and 0, but Artemis reads both as false. */
export function booleanIn(element: ConfigElement | undefined, attribute?: string): boolean | undefined {
  const text = attribute ? element?.string(attribute)?.trim() : element?.text();
  if (text === undefined) return undefined;
  if (/^(true|false|0)$/i.test(text)) return text.toLowerCase() === 'true';
  if (text !== '1') throw element!.error(`${attribute ?? `<${element!.name}>`} must be true or false.`, attribute);
  element!.applied('As in Artemis, 1 counts as false.', ...(attribute ? [attribute] : []));
  return false;
}

/** A whole number that is at least `least`. */
export function integerIn(element: ConfigElement | undefined, least = -1): number | undefined {
  if (!element) return undefined;
  if (/^[+-]?\d+$/.test(element.text()) && Number(element.text()) >= least) return Number(element.text());
  throw element.error(`<${element.name}> must be a whole number from ${least} up.`);
}

export function decimalIn(element: ConfigElement | undefined, most = Infinity): number | undefined {
  if (!element) return undefined;
  if (/^\+?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(element.text()) && Number(element.text()) <= most) {
    return Number(element.text());
  }
  throw element.error(
    `<${element.name}> must be a number from 0 ${most === Infinity ? 'up' : `to ${most}`}, as in 0.5.`,
  );
}

/** One of the words that Artemis's schema lists. */
export function wordIn<T extends string>(element: ConfigElement | undefined, ...words: T[]): T | undefined {
  if (!element) return undefined;
  const word = words.find((each) => each === element.text().toUpperCase());
  if (!word) throw element.error(`<${element.name}> must be one of ${words.join(', ')}.`);
  return word;
}

/** Adds an entry to the report for something that is not in the file, such as a default or a file beside it. */
export function addToReport(parent: ConfigElement, name: string, position = parent.position): ConfigElement {
  const element = new ConfigElement(name, position, ({ text }) => text);
  parent.elements.push(element);
  return element.applied();
}
