import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Finding } from '../../../jms/findings';
import { backlogOf } from '../../protocol/finding-filter';
import { withShortIds } from '../../protocol/names';
import { visible } from '../../protocol/visible-text';
import { Stack } from '../history/stack';
import { FollowButton } from '../message/follow-button';
import { Button, Icon } from '../shared/controls';
import { request } from '../shared/host';
import { useTask } from '../shared/task';

interface FindingsProps {
  connectionId: string;
  findings: Finding[];
  openId: string | undefined;
  onOpen(finding: Finding | undefined): void;
}

/** Lists the findings one to a line, and shows the open one in full. */
export function Findings({ connectionId, findings, openId, onOpen }: FindingsProps): VNode | null {
  const task = useTask();
  useLayoutEffect(
    () => document.querySelector('.finding-title[aria-expanded=true]')?.scrollIntoView({ block: 'start' }),
    [openId, findings.length === 0],
  );
  if (findings.length === 0) return null;
  const plainly = (text: string): string => visible(withShortIds(text));
  return (
    <section class="findings" aria-label="Findings">
      {findings.map((finding) => {
        const { id, title, happened, change, messageId, exception } = finding;
        const source = backlogOf(finding);
        const open = id === openId;
        return (
          <div key={id} class="notice warning">
            <Icon name="lightbulb" />
            <div class="finding-text">
              <button class="finding-title" aria-expanded={open} onClick={() => onOpen(open ? undefined : finding)}>
                <strong>{plainly(title)}</strong>
                {!open && <span class="muted ellipsis">{plainly(happened)}</span>}
              </button>
              {open && <p>{plainly(happened)}</p>}
              {open && (
                <p>
                  <strong>What to change:</strong> {plainly(change)}
                </p>
              )}
              {open && exception && <Stack exception={exception} open={false} />}
              {open && (
                <div class="finding-actions">
                  {messageId && <FollowButton {...{ connectionId, messageId }} />}
                  {source && (
                    <Button
                      label="Why is it waiting?"
                      look="quiet"
                      icon="question"
                      onClick={() => void request('explainBacklog', { source })}
                    />
                  )}
                </div>
              )}
            </div>
            <Button
              label="Dismiss Finding"
              look="icon"
              icon="close"
              onClick={() => task.run('Dismissing…', () => request('dismissFinding', { id }))}
            />
          </div>
        );
      })}
    </section>
  );
}
