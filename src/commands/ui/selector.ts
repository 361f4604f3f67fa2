import { compileSelector } from '../../jms/selector';
import { input } from './prompts';

/** Asks for a selector. An empty answer means none. */
export function askForSelector(title: string): Promise<string> {
  return input({
    title,
    prompt: 'A JMS selector, or nothing for every message',
    placeholder: "region = 'EU' AND JMSPriority > 4",
    parse: (text) => compileSelector(text.trim())?.text ?? '',
  });
}
