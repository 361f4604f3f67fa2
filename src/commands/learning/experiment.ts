import { experimentOf, EXPERIMENTS } from '../../operations/experiments';
import type { Target } from '../command';
import type { Context } from '../context';
import { pick } from '../ui/prompts';

/** A key binding or a link may give the number. */
export async function runExperiment({ panels }: Context, target: Target & { number?: number }): Promise<void> {
  const choices = EXPERIMENTS.map(({ title, question }, index) => ({
    value: index + 1,
    label: `${index + 1}. ${title}`,
    description: question,
  }));
  const number =
    target.number ?? (await pick(choices, { title: 'Run Experiment', placeholder: 'It runs on a scratch broker' }));
  experimentOf(number);
  panels.openExperiment({ number });
}
