import type { VNode } from 'preact';
import { counted, formatNumber } from '../../../jms/wording';
import {
  type CodeLine,
  destinationOf,
  type MapLink,
  type MapNode,
  STATUS_WORDS,
  type SystemMap,
} from '../../../operations/map/system-map';
import { visible } from '../../protocol/visible-text';
import { Button, Icon } from '../shared/controls';
import { request } from '../shared/host';
import { dotted, formatRate, iconOf, KIND_WORDS } from './words';

/** The heading of each kind of link, at the node that it leaves and at the one that it reaches. */
const HEADINGS: [kind: MapLink['kind'], end: 'from' | 'to', heading: string][] = [
  ['sends', 'to', 'Senders'],
  ['forwards', 'to', 'Gets copies from'],
  ['dead-letters', 'to', 'Dead letters from'],
  ['matches', 'to', 'Covers'],
  ['listens', 'to', 'Listens on'],
  ['sends', 'from', 'Sends to'],
  ['listens', 'from', 'Listeners'],
  ['forwards', 'from', 'Forwards to'],
  ['matches', 'from', 'Covered by'],
  ['dead-letters', 'from', 'Dead letters to'],
];

interface NodeDetailProps {
  map: SystemMap;
  node: MapNode;
  /** Whether the map shows just this node's neighbours. */
  isCentre: boolean;
  onGoTo(id: string): void;
  onShowAround(): void;
  onClose(): void;
}

/** All that is known of one node, with the ways to its code, its messages and its neighbours. */
export function NodeDetail({ map, node, isCentre, onGoTo, onShowAround, onClose }: NodeDetailProps): VNode {
  const destination = destinationOf(node);
  const nodes = new Map(map.nodes.map((each) => [each.id, each]));
  return (
    <aside class="map-detail" aria-label="Details">
      <div class="bar map-detail-title">
        <Icon name={iconOf(node)} />
        <strong>{visible(node.name)}</strong>
        <Button label="Close Details" look="icon" icon="close" onClick={onClose} />
      </div>
      <div class="bar">
        <Button
          label="Neighbours"
          title="Show only what leads to and from here"
          look="quiet"
          icon="target"
          pressed={isCentre}
          onClick={onShowAround}
        />
        {destination && (
          <Button
            label="Messages"
            look="quiet"
            icon="list-flat"
            onClick={() => void request('showMessages', { destination })}
          />
        )}
      </div>
      <div class="map-facts">
        <p class="muted">{dotted(KIND_WORDS[node.kind], STATUS_WORDS[node.status])}</p>
        {factsOf(node).map((fact) => (
          <p>{visible(fact)}</p>
        ))}
        {HEADINGS.map(([kind, end, heading]) => {
          const links = map.links.filter((link) => link.kind === kind && link[end] === node.id);
          return (
            links.length > 0 && (
              <section key={heading} aria-label={heading}>
                <h2>{heading}</h2>
                {links.map((link) => {
                  const other = nodes.get(end === 'to' ? link.from : link.to)!;
                  return <LinkRow key={link.id} {...{ link, other }} onGoTo={() => onGoTo(other.id)} />;
                })}
              </section>
            )
          );
        })}
        {node.kind === 'application' && node.unresolved.length > 0 && (
          <section aria-label="Unknown destinations">
            <h2>Unknown destinations</h2>
            {node.unresolved.map((place) => (
              <div class="map-row">
                <span class="code ellipsis">{visible(place.expression)}</span>
                <CodeLink place={place} />
              </div>
            ))}
          </section>
        )}
      </div>
    </aside>
  );
}

function factsOf(node: MapNode): string[] {
  if (node.kind === 'application') return node.knownAs.map((name) => `Runs as ${name}.`);
  const { pending, consumers, enqueued, dequeued } = node.counts ?? {};
  const amount = (count: number | undefined, word: string): string | false =>
    count !== undefined && `${formatNumber(count)} ${word}`;
  const isQueue = node.kind === 'queue';
  return [
    dotted(isQueue && amount(pending, 'pending'), consumers !== undefined && counted(consumers, 'consumer')),
    dotted(amount(enqueued, 'enqueued'), formatRate(node.rateIn)),
    dotted(amount(dequeued, 'dequeued'), formatRate(node.rateOut)),
  ].filter(Boolean);
}

function LinkRow({ link, other, onGoTo }: { link: MapLink; other: MapNode; onGoTo(): void }): VNode {
  const { kind, count, rate, status, places } = link;
  const remark =
    kind !== 'matches' &&
    status !== 'seen' &&
    (status !== 'unknown' || other.status !== 'unknown') &&
    STATUS_WORDS[status];
  return (
    <div class="map-row">
      <button class="map-other" title={visible(other.name)} onClick={onGoTo}>
        <Icon name={iconOf(other)} />
        <span class="ellipsis">{visible(other.name)}</span>
      </button>
      <span class="muted">{dotted(count !== undefined && counted(count), formatRate(rate), remark)}</span>
      {places.map((place) => (
        <CodeLink place={place} />
      ))}
    </div>
  );
}

function CodeLink({ place }: { place: CodeLine }): VNode {
  const { file, line } = place;
  return (
    <button class="map-code ellipsis" title={visible(file)} onClick={() => void request('openCode', place)}>
      {visible(file.slice(file.lastIndexOf('/') + 1))}:{line}
    </button>
  );
}
