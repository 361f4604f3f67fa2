import { compileSelector, type Selector, SelectorError } from '../../../jms/selector';
import { fromFilter } from '../../../wire/artemis/filters';
import type { ConfigElement } from '../element';

/** Reads a `<filter string>`, which is in Artemis's dialect of selectors. */
export function readFilter(element: ConfigElement | undefined): Selector | undefined {
  if (!element) return undefined;
  const text = element.string('string') ?? '';
  const [unknown] = /\b(AMQSize|AMQAddress|XPATH|XQUERY|hyphenated_props)\b/i.exec(text.replace(/'[^']*'/g, '')) ?? [];
  if (unknown) {
    element.missing(`The embedded broker has no ${unknown}, so this filter selects nothing.`);
    return compileSelector('FALSE');
  }
  try {
    return compileSelector(fromFilter(text).selector ?? '');
  } catch (error) {
    throw error instanceof SelectorError ? element.error(error.message, 'string') : error;
  }
}
