import { mount } from '../shared/mount';
import './experiment.css';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ExperimentState, ExperimentView } from '../../protocol/debugger';
import { appendPage, eventRow, type EventRow, NO_ROWS } from '../../protocol/timeline-rows';
import { EventTable } from '../history/event-table';
import { History } from '../history/history';
import { Button, classes, Icon, Notice, Placeholder, TaskLine } from '../shared/controls';
import { request, useEvent, useLatest, useSavedState } from '../shared/host';
import { useFirstFocus } from '../shared/keyboard';
import { useTask } from '../shared/task';
import { Spinner } from '../shared/toolkit';

function Experiment(): VNode | null {
  const [state, update] = useSavedState<ExperimentState>();
  const view = useLatest('experiment');
  const task = useTask();
  const running = task.progress !== undefined;
  // Each update makes a new state, so the same number starts over.
  useEffect(() => void request('beginExperiment', state), [state]);
  useEvent('showExperiment', update);
  useFirstFocus(view !== undefined, 'vscode-button.primary');
  if (!view) return null;

  const { number, of, title, question, steps, problem, answer } = view;
  const next = problem ? -1 : steps.findIndex(({ observed }) => observed === undefined);
  const perform = (all: boolean): void => task.run('', (signal) => request('performSteps', { all }, signal));
  const onward =
    next >= 0
      ? { label: `Run Step ${next + 1}`, icon: 'debug-step-over', onClick: () => perform(false) }
      : { label: 'Next Experiment', icon: 'arrow-right', onClick: () => update({ number: (number % of) + 1 }) };
  return (
    <main class="page">
      <div class="experiment">
        <header class="bar">
          <Icon name="beaker" />
          <h1>{`${number}. ${title}`}</h1>
          <span class="spacer" />
          <Button look="primary" {...onward} />
          {next >= 0 && <Button label="Run All" icon="run-all" onClick={() => perform(true)} />}
          {next !== 0 && <Button label="Start Over" icon="debug-restart" onClick={() => update({ number })} />}
        </header>
        <Steps steps={steps} next={next} running={running} />
        {!running && <TaskLine />}
        {problem && <Notice level="error">The experiment could not go on. {problem}</Notice>}
        <div class="notice info" role="status" aria-label="Answer">
          <Icon name={answer ? 'lightbulb' : 'question'} />
          <div class="notice-text">
            <strong>{question}</strong> {answer}
            {!answer &&
              next < 0 &&
              !problem &&
              'This run did not come out as expected. See the steps and the timeline.'}
          </div>
        </div>
      </div>
      <Evidence view={view} />
    </main>
  );
}

function Steps({ steps, next, running }: { steps: ExperimentView['steps']; next: number; running: boolean }): VNode {
  return (
    <table class="steps" aria-label="Steps">
      <thead>
        <tr>
          <th colSpan={2}>Step</th>
          <th>Expected</th>
          <th>Observed</th>
        </tr>
      </thead>
      <tbody>
        {steps.map(({ action, expected, observed }, index) => (
          <tr
            key={index}
            class={classes(index === next && 'next', observed === undefined && index !== next && 'muted')}
          >
            <td class="step-number">{index + 1}</td>
            <td>{action}</td>
            <td>{expected}</td>
            <td>
              <div class={`observed ${observed === expected ? 'tone-done' : 'tone-lost'}`}>
                {index === next && running && <Spinner />}
                {observed === expected && <Icon name="pass" label="As expected" />}
                {observed !== expected && observed !== undefined && <Icon name="error" label="Not as expected" />}
                {observed}
              </div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The scratch broker's own timeline. At the end it opens on the event that answers the question. */
function Evidence({ view }: { view: ExperimentView }): VNode {
  const { evidence, histories } = view;
  const timeline = useMemo(() => view.timeline.reduce(appendPage, NO_ROWS), [view]);
  const [selected, select] = useState<EventRow>();
  useEffect(() => select(evidence && eventRow(evidence.run, evidence.event)), [view]);
  const messageId = selected?.event.messageId ?? undefined;
  return (
    <div class="events-and-history">
      <EventTable timeline={timeline} selected={selected} messageId={messageId} onSelect={select}>
        <Placeholder icon="beaker">
          The steps are really performed, on a scratch broker whose events appear here. Your own broker is not touched.
        </Placeholder>
      </EventTable>
      {selected && (
        <History
          {...{ messageId, timeline, selected }}
          history={messageId === undefined ? undefined : histories[messageId]}
          onClose={() => select(undefined)}
        />
      )}
    </div>
  );
}

mount(Experiment);
