import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { hasName } from '../../../operations/map/filter';
import { BOX_HEIGHT, type MapLayout, type PlacedBox, type Point } from '../../../operations/map/outline';
import { type MapLink, type MapNode, STATUS_WORDS, type SystemMap } from '../../../operations/map/system-map';
import { visible } from '../../protocol/visible-text';
import { classes, Icon } from '../shared/controls';
import { Spinner } from '../shared/toolkit';
import { ZoomButtons, zoomByKey } from '../shared/zoom';
import { useViewport } from './use-viewport';
import { iconOf, KIND_WORDS, labelOf, summaryOf } from './words';

/** Below the first scale links have no labels. Below the second, applications' names stay legible. */
const SMALLEST_WITH = { details: 0.7, names: 0.4 };

interface PictureProps {
  /** Of its nodes and links, those that the layout has are drawn. */
  map: SystemMap;
  layout: MapLayout;
  view: string;
  /** Set while a newer layout is under way. */
  pending: boolean;
  text: string;
  selectedId: string | undefined;
  onSelect(id: string): void;
  onOpen(id: string): void;
  onEscape(): void;
}

type Box = PlacedBox & { node: MapNode };
type Arrow = MapLayout['arrows'][number] & { link: MapLink; from: Box; to: Box };

/** The map as boxes and arrows. It is one stop for the Tab key, and the arrow keys move along it. */
export function Picture(props: PictureProps): VNode {
  const { map, layout, view, pending, text, selectedId, onSelect, onOpen, onEscape } = props;
  const { boxes, arrows } = useMemo(() => placed(map, layout), [map, layout]);
  const selected = boxes.find(({ node }) => node.id === selectedId);
  const current = selected ?? boxes.find(({ node }) => text.trim() && hasName(node, text)) ?? busiest(boxes, arrows);
  const { x, y, scale, pane, zoom, reveal, onWheel, onPointerDown } = useViewport(layout, view, current?.node.id);

  // The focus follows the selection. A box also loses it when a new layout moves the box among its siblings.
  const hadFocus = pane.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus && (selected || document.activeElement === document.body)) focusPicture();
  }, [selected?.id, layout]);
  const revealed = useRef(selectedId);
  useLayoutEffect(() => {
    if (selected && revealed.current !== selectedId) reveal(selected.node.id);
    revealed.current = selectedId;
  }, [selectedId]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const focused = boxes.find(({ id }) => id === (event.target as HTMLElement).dataset.id);
    if (event.ctrlKey || event.metaKey || event.altKey || !focused) return;
    const next = neighbour(boxes, arrows, focused, key);
    if (next) onSelect(next.id);
    else if (key === 'Enter') onOpen(focused.id);
    else if (key === 'Escape') onEscape();
    else if (!zoomByKey(zoom, key) && !key.startsWith('Arrow')) return;
    event.preventDefault();
  };

  // Panning and zooming change only the transform, and draw none of this again.
  const drawing = useMemo(() => {
    const isNear = ({ from, to }: Arrow): boolean => from === selected || to === selected;
    const near = new Set(arrows.filter(isNear).flatMap(({ from, to }) => [from, to]));
    return (
      <>
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          {arrows.map((arrow) => (
            <LinkArrow key={arrow.id} arrow={arrow} near={isNear(arrow)} />
          ))}
        </svg>
        <div role="listbox" aria-label="Applications and destinations">
          {boxes.map((box) => {
            const { node } = box;
            const [name, summary] = [visible(node.name), summaryOf(node)];
            return (
              <button
                key={node.id}
                role="option"
                data-id={node.id}
                class={classes('map-node', `map-${node.kind}`, `is-${node.status}`, near.has(box) && 'near')}
                style={{ left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${BOX_HEIGHT}px` }}
                title={name}
                aria-label={`${name}, ${KIND_WORDS[node.kind]}`}
                aria-description={summary}
                aria-selected={box === selected}
                tabIndex={box === current ? 0 : -1}
                onClick={() => onSelect(node.id)}
                onDblClick={() => onOpen(node.id)}
                onFocus={({ currentTarget }) => !hadFocus && currentTarget.matches(':focus-visible') && reveal(node.id)}
              >
                <Icon name={iconOf(node)} />
                <span class="ellipsis map-name">{name}</span>
                <span class="ellipsis map-summary">{summary}</span>
              </button>
            );
          })}
        </div>
      </>
    );
  }, [boxes, arrows, selected, current, hadFocus]);

  return (
    <div class="map-picture">
      <div class="map-pane" ref={pane} {...{ onKeyDown, onWheel, onPointerDown }}>
        <div
          class={classes(
            'map-canvas',
            scale < SMALLEST_WITH.details && 'map-overview',
            scale < SMALLEST_WITH.names && 'map-distant',
          )}
          style={{
            transform: `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`,
            '--scale': String(scale),
          }}
        >
          {drawing}
        </div>
      </div>
      <div class="bar map-tools">
        {Object.entries(STATUS_WORDS).map(([status, words]) => (
          <span class={`map-legend is-${status}`}>
            <svg width="26" height="4" aria-hidden="true">
              <path class="map-line" d="M0 2h26" />
            </svg>
            {words}
          </span>
        ))}
        <span class="spacer" />
        {pending && <Spinner />}
        <ZoomButtons zoom={zoom} subject="map" />
      </div>
    </div>
  );
}

export function focusPicture(): void {
  document.querySelector<HTMLElement>('.map-node[tabindex="0"]')?.focus({ preventScroll: true });
}

function placed({ nodes, links }: SystemMap, layout: MapLayout): { boxes: Box[]; arrows: Arrow[] } {
  const nodesById = new Map(nodes.map((node) => [node.id, node]));
  const linksById = new Map(links.map((link) => [link.id, link]));
  const boxes = layout.boxes.flatMap((box) => (nodesById.has(box.id) ? { ...box, node: nodesById.get(box.id)! } : []));
  const boxesById = new Map(boxes.map((box) => [box.node.id, box]));
  const arrows = layout.arrows.flatMap((arrow) => {
    const link = linksById.get(arrow.id);
    return link ? { ...arrow, link, from: boxesById.get(link.from)!, to: boxesById.get(link.to)! } : [];
  });
  return { boxes, arrows };
}

/** The box with the most links, where a large map is first shown. */
function busiest(boxes: Box[], arrows: Arrow[]): Box | undefined {
  const ends = Map.groupBy(
    arrows.flatMap(({ from, to }) => [from, to]),
    (box) => box,
  );
  return [...ends.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? boxes[0];
}

/** Left and right follow a link against and with the messages. Up and down reach every box in turn. */
function neighbour(boxes: Box[], arrows: Arrow[], box: Box, key: string): Box | undefined {
  const distance = ({ x, y }: Point): number => Math.hypot(x - box.x, y - box.y);
  const nearest = (linked: Box[]): Box | undefined => linked.sort((a, b) => distance(a) - distance(b))[0];
  return {
    ArrowLeft: nearest(arrows.filter(({ to }) => to === box).map(({ from }) => from)),
    ArrowRight: nearest(arrows.filter(({ from }) => from === box).map(({ to }) => to)),
    ArrowUp: boxes[boxes.indexOf(box) - 1],
    ArrowDown: boxes[boxes.indexOf(box) + 1],
    Home: boxes[0],
    End: boxes.at(-1),
  }[key];
}

function LinkArrow({ arrow: { link, points, label }, near }: { arrow: Arrow; near: boolean }): VNode {
  const [start, tip] = [points[0]!, points.at(-1)!];
  // A link that closes a loop runs from right to left.
  const direction = tip.x > start.x ? 1 : -1;
  const all = [...points.slice(0, -1), { x: tip.x - 7 * direction, y: tip.y }];
  const text = labelOf(link);
  const curves = all.slice(1).map(({ x, y }, index) => {
    const middle = (all[index]!.x + x) / 2;
    return `C${middle} ${all[index]!.y} ${middle} ${y} ${x} ${y}`;
  });
  return (
    <g class={classes('map-link', `is-${link.status}`, `map-${link.kind}`, near && 'near')}>
      <path class="map-line" d={`M${start.x} ${start.y}${curves.join('')}`} />
      <path class="map-arrowhead" d={`M${tip.x} ${tip.y}l${-8 * direction} -4v8z`} />
      {text && <rect x={label.x - text.length * 3 - 3} y={label.y - 6} width={text.length * 6 + 6} height={12} />}
      <text x={label.x} y={label.y + 4}>
        {text}
      </text>
    </g>
  );
}
