import { flowAnswerLines } from '../operations/text/flows';
import { withConnection } from './connect';
import { print } from './terminal';

export interface FlowFlags {
  data?: string;
  pick?: string;
  json?: boolean;
}

/** Exits with 1 if no flow matches, as grep does. */
export function flow(text: string, { data, pick, json }: FlowFlags): Promise<void> {
  return withConnection({ data }, async ({ debugging }) => {
    const answer = await debugging!.flow({ text, pick });
    if (pick !== undefined && answer.flows.length > 0 && answer.flow?.id !== pick) {
      throw new Error(`None of the flows of "${answer.text}" has the id ${pick}. Leave out --pick to list them.`);
    }
    for (const line of json ? [JSON.stringify(answer)] : flowAnswerLines(answer)) await print(line);
    if (answer.flows.length === 0) process.exitCode = 1;
  });
}
