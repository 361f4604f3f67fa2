import { isTopic } from '../../jms/destination';
import { describeRule, type ForwardingStatus, isActive, type RuleState } from '../../operations/forwarding';
import { counted, formatNumber } from '../../jms/wording';
import { noteRow, problemRows, type Row, WARNING } from '../row';
import { dotted, lines } from '../text';

const LOOKS: Record<ForwardingStatus, Pick<Row, 'icon' | 'color'>> = {
  starting: { icon: 'loading~spin' },
  running: { icon: 'arrow-right', color: 'charts.green' },
  waiting: { icon: 'watch', color: WARNING },
  failed: { icon: 'error', color: 'list.errorForeground' },
  stopped: { icon: 'debug-pause' },
};

export function ruleRow(state: RuleState): Row {
  const { id, rule, status, problem, count, possibleDuplicates } = state;
  const { from, to, selector } = rule;
  const duplicates = noteRow(
    'duplicates',
    counted(possibleDuplicates, 'possible duplicate'),
    "Sent again because the target's answer was lost.",
  );
  return {
    key: id,
    label: `${from.destination.name} → ${to.destination.name}`,
    description: dotted(
      status,
      `${formatNumber(count)} ${isTopic(from.destination) ? 'mirrored' : 'moved'}`,
      `${from.connection.name} → ${to.connection.name}`,
      selector,
    ),
    tooltip: lines(describeRule(rule), problem),
    ...LOOKS[status],
    target: { rule: state },
    tags: ['rule', isActive(state) ? 'online' : 'offline'],
    expanded: true,
    children: () => [...problemRows(problem), ...(possibleDuplicates > 0 ? [duplicates] : [])],
  };
}
