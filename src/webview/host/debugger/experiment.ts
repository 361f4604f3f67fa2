import { experimentOf, ExperimentRun, EXPERIMENTS } from '../../../operations/experiments';
import type { ExperimentRequests, ExperimentView } from '../../protocol/debugger';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import type { Services } from '../services';

export function hostExperiment(page: Page, services: Services): void {
  let current: ExperimentRun | undefined;
  const close = (): void => current && services.finishBeforeExit(current.close());
  const report = (run: ExperimentRun): void => void (run === current && page.emit('experiment', viewOf(run)));
  page.own({ dispose: close });

  handleMessages(page, services);
  page.handle<ExperimentRequests>({
    beginExperiment({ number }) {
      close();
      current = new ExperimentRun(experimentOf(number), services.cliPath);
      page.setTitle(`Experiment ${number}`);
      report(current);
    },

    async performSteps({ all }, signal) {
      const run = current;
      if (!run) return;
      do {
        await run.step();
        report(run);
      } while (all && !run.isOver && !signal.aborted);
    },
  });
}

function viewOf({ experiment, observations }: ExperimentRun): ExperimentView {
  const { title, question, steps, answer } = experiment;
  const { observed, problem, timeline, histories, evidence } = observations;
  return {
    number: EXPERIMENTS.indexOf(experiment) + 1,
    of: EXPERIMENTS.length,
    title,
    question,
    steps: steps.map(({ action, expected }, index) => ({ action, expected, observed: observed[index] })),
    problem,
    timeline,
    histories,
    // An answer to something that did not happen would be a lie.
    answer: steps.every(({ expected }, index) => observed[index] === expected) ? answer : undefined,
    evidence,
  };
}
