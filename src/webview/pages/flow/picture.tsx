import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isTopic } from '../../../jms/destination';
import { describePlace, describeState, describeTimes, type Hop } from '../../../jms/flows';
import { describeListener } from '../../../jms/listeners';
import { visible } from '../../protocol/visible-text';
import { classes, Icon } from '../shared/controls';
import { type Zoom, ZoomButtons, zoomByKey } from '../shared/zoom';
import { BOX, type Layout, layOut, pathBetween } from './layout';
import { TONE_ICONS } from './tones';

const SCALES = { smallest: 0.1, smallestAtFirst: 0.8, smallestWithDetails: 0.6 };

const SCROLL_BAR_WIDTH = 16;

interface PictureProps {
  chain: Hop[];
  selected: Hop | undefined;
  onSelect(hop: Hop): void;
}

/** A flow as boxes and arrows. It is one stop for the Tab key, and the arrow keys move along it. */
export function Picture({ chain, selected, onSelect }: PictureProps): VNode {
  const layout = useMemo(
    () => layOut(chain),
    [chain.map(({ id, link, listener }) => `${link?.from}>${id} ${!listener}`).join()],
  );
  const view = useRef<HTMLDivElement>(null);
  const [viewWidth, setViewWidth] = useState(Infinity);
  const [chosenScale, setScale] = useState<number>();
  const widthScale = (viewWidth - 1) / layout.width;
  // Until the user zooms, the picture follows the width of its pane for as long as it stays readable.
  const scale = chosenScale ?? Math.min(1, Math.max(SCALES.smallestAtFirst, widthScale));
  const zoomTo = (to: number): void => setScale(Math.min(1, Math.max(SCALES.smallest, to)));
  const zoom: Zoom = {
    by: (factor) => zoomTo(scale * factor),
    fit: () => zoomTo(Math.min(widthScale, (view.current!.clientHeight - 1) / layout.height)),
  };
  useLayoutEffect(() => {
    // The width leaves room for a scroll bar in any case, or the bar's coming and going would change the scale.
    const observer = new ResizeObserver(() => setViewWidth(view.current!.offsetWidth - SCROLL_BAR_WIDTH));
    observer.observe(view.current!);
    return () => observer.disconnect();
  }, []);

  const current = selected ?? chain[0]!;
  useLayoutEffect(() => {
    const box = view.current!.querySelector<HTMLElement>('[tabindex="0"]')!;
    // A box that the user chose moves as little as it must. One that the page chose is put in the middle.
    const byUser = view.current!.contains(document.activeElement);
    const place = byUser ? 'nearest' : 'center';
    box.scrollIntoView({ block: place, inline: place });
    if (byUser) box.focus();
  }, [current.id, scale, viewWidth]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = neighbour(chain, layout, current, event.key);
    if (next) onSelect(next);
    if (next || zoomByKey(zoom, event.key) || event.key.startsWith('Arrow')) event.preventDefault();
  };
  return (
    <div class="flow-picture">
      <div class="flow-view" ref={view} onKeyDown={onKeyDown}>
        <div
          class={classes('flow-canvas', scale < SCALES.smallestWithDetails && 'flow-overview')}
          style={{ width: `${layout.width}px`, height: `${layout.height}px`, zoom: String(scale) }}
        >
          <Arrows chain={chain} layout={layout} />
          <div role="listbox" aria-label="Hops">
            {chain.map((hop) => (
              <HopBox
                key={hop.id}
                {...{ hop, layout }}
                selected={hop === selected}
                current={hop === current}
                onSelect={() => onSelect(hop)}
              />
            ))}
          </div>
        </div>
      </div>
      <div class="bar flow-tools">
        <span class="flow-legend certain">certain</span>
        <span class="flow-legend inferred">inferred</span>
        <span class="spacer" />
        <ZoomButtons zoom={zoom} subject="flow" />
      </div>
    </div>
  );
}

function neighbour(chain: Hop[], { corners }: Layout, from: Hop, key: string): Hop | undefined {
  const cornerOf = ({ id }: Hop) => corners.get(id)!;
  const row = chain.filter((hop) => cornerOf(hop).y === cornerOf(from).y).sort((a, b) => cornerOf(a).x - cornerOf(b).x);
  return {
    ArrowUp: chain.find(({ id }) => id === from.link?.from),
    ArrowDown: chain.find(({ link }) => link?.from === from.id),
    ArrowLeft: row[row.indexOf(from) - 1],
    ArrowRight: row[row.indexOf(from) + 1],
    Home: chain[0],
    End: chain.at(-1),
  }[key];
}

function Arrows({ chain, layout: { width, height, boxHeight, corners } }: { chain: Hop[]; layout: Layout }): VNode {
  return (
    <svg width={width} height={height} aria-hidden="true">
      {chain.map(({ id, link }) => {
        if (!link) return null;
        const to = corners.get(id)!;
        const x = to.x + BOX.width / 2;
        return (
          <g key={id} class={classes('flow-link', !link.certain && 'inferred')}>
            <title>{visible(link.reason)}</title>
            <path class="flow-line" d={pathBetween(corners.get(link.from)!, to, boxHeight)} />
            <path class="flow-arrowhead" d={`M${x - 4} ${to.y - 7}h8l-4 7z`} />
            <text x={x + 9} y={to.y - 10}>
              {link.certain ? link.kind : `${link.kind}, inferred`}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

interface HopBoxProps {
  hop: Hop;
  layout: Layout;
  selected: boolean;
  /** Whether the Tab key stops at this box. */
  current: boolean;
  onSelect(): void;
}

function HopBox({ hop, layout, selected, current, onSelect }: HopBoxProps): VNode {
  const { x, y } = layout.corners.get(hop.id)!;
  const { tone } = hop;
  const place = visible(describePlace(hop));
  const line = (text: string, className?: string): VNode => (
    <span class={classes('ellipsis', className)} title={visible(text)}>
      {visible(text)}
    </span>
  );
  return (
    <button
      role="option"
      class={classes('flow-hop', `flow-${tone}`)}
      style={{ left: `${x}px`, top: `${y}px`, width: `${BOX.width}px`, height: `${layout.boxHeight}px` }}
      aria-selected={selected}
      tabIndex={current ? 0 : -1}
      onClick={onSelect}
    >
      <span class="flow-hop-line">
        <Icon name={isTopic(hop.destination) ? 'broadcast' : 'inbox'} />
        <span class="ellipsis flow-place" title={place}>
          {place.split(/(?<=\.)/).map((part) => (
            <span>{part}</span>
          ))}
        </span>
      </span>
      {hop.sender !== null && line(`sent by ${hop.sender}`, 'muted')}
      <span class="flow-hop-line">
        <span class="flow-tone">
          <Icon name={TONE_ICONS[tone]} />
        </span>
        {line(describeState(hop))}
      </span>
      {hop.listener && line(`in ${describeListener(hop.listener)}`)}
      {line(describeTimes(hop).join(' · '), classes(hop.retries === 0 && 'muted'))}
      {hop.why === null ? line(hop.preview, 'muted flow-preview') : line(hop.why, 'flow-why')}
    </button>
  );
}
