import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { BOX_HEIGHT, type MapLayout, type PlacedBox, type Point } from '../../../operations/map/outline';
import { followDrag } from '../shared/drag';
import type { Zoom } from '../shared/zoom';

const SCALES = { smallest: 0.02, smallestAtFirst: 0.55, whenTooLarge: 0.85, largest: 1.5 };
/** A box is brought into view with this much room around it. */
const ROOM = 24;

/** Where the picture's top left corner is in its pane, and how large the picture is drawn. */
interface Viewport extends Point {
  scale: number;
}

interface ViewportControls extends Viewport {
  pane: RefObject<HTMLDivElement | null>;
  zoom: Zoom;
  onWheel(event: WheelEvent): void;
  onPointerDown(event: PointerEvent): void;
  /** Moves the picture as little as it must to show a box. */
  reveal(id: string): void;
}

/** Pan and zoom. Another `view` starts afresh. Another layout of the same view keeps the anchor's box where it is. */
export function useViewport(layout: MapLayout, view: string, anchorId: string | undefined): ViewportControls {
  const pane = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState<Viewport>({ x: 0, y: 0, scale: 1 });
  /** Until the user moves the picture, it follows the size of its pane and of its layout. */
  const untouched = useRef(true);
  const move = (change: (old: Viewport) => Viewport): void => {
    untouched.current = false;
    setViewport(change);
  };
  const boxIn = ({ boxes }: MapLayout, id: string | undefined): PlacedBox | undefined =>
    boxes.find((box) => box.id === id);

  const fitted = (smallest = SCALES.smallestAtFirst, otherwise = SCALES.whenTooLarge): Viewport => {
    const { clientWidth: width, clientHeight: height } = pane.current!;
    const fitting = Math.min(1, width / layout.width, height / layout.height);
    const scale = fitting >= smallest ? fitting : otherwise;
    // Of a picture that is too large, the part around the anchor is shown, or else its middle.
    const box = boxIn(layout, anchorId) ?? { x: 0, y: layout.height / 2, width: layout.width };
    const place = (room: number, size: number, wanted: number): number =>
      size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, room / 2 - wanted));
    return {
      scale,
      x: place(width, layout.width * scale, (box.x + box.width / 2) * scale),
      y: place(height, layout.height * scale, (box.y + BOX_HEIGHT / 2) * scale),
    };
  };

  const before = useRef({ layout, view });
  useLayoutEffect(() => {
    if (before.current.view !== view) untouched.current = true;
    const [was, now] = [boxIn(before.current.layout, anchorId), boxIn(layout, anchorId)];
    before.current = { layout, view };
    if (untouched.current) setViewport(fitted());
    else if (was && now)
      setViewport(({ x, y, scale }) => ({ scale, x: x + (was.x - now.x) * scale, y: y + (was.y - now.y) * scale }));
  }, [layout, view]);

  const reveal = (id: string | undefined): void => {
    const box = boxIn(layout, id);
    if (!box) return;
    const { clientWidth, clientHeight } = pane.current!;
    const within = (offset: number, start: number, size: number, room: number): number =>
      Math.max(ROOM - start, Math.min(offset, room - ROOM - start - size));
    move(({ x, y, scale }) => ({
      scale,
      x: within(x, box.x * scale, box.width * scale, clientWidth),
      y: within(y, box.y * scale, BOX_HEIGHT * scale, clientHeight),
    }));
  };

  const onResize = useRef(() => {});
  onResize.current = () => (untouched.current ? setViewport(fitted()) : reveal(anchorId));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => pane.current?.clientWidth && onResize.current());
    observer.observe(pane.current!);
    return () => observer.disconnect();
  }, []);

  const zoomAt = (factor: number, at: Point): void =>
    move(({ x, y, scale }) => {
      const next = Math.min(SCALES.largest, Math.max(SCALES.smallest, scale * factor));
      return { scale: next, x: at.x - ((at.x - x) * next) / scale, y: at.y - ((at.y - y) * next) / scale };
    });
  const panBy = (right: number, down: number): void => {
    const { clientWidth, clientHeight } = pane.current!;
    // An edge of the picture goes no further than the middle of the pane, so the picture cannot get lost.
    const within = (offset: number, size: number, room: number): number =>
      Math.min(room / 2, Math.max(room / 2 - size, offset));
    move(({ x, y, scale }) => ({
      scale,
      x: within(x + right, layout.width * scale, clientWidth),
      y: within(y + down, layout.height * scale, clientHeight),
    }));
  };

  return {
    ...viewport,
    pane,
    reveal,
    zoom: {
      by(factor) {
        const { clientWidth, clientHeight } = pane.current!;
        const box = boxIn(layout, anchorId);
        const { x, y, scale } = viewport;
        const at = box && { x: x + (box.x + box.width / 2) * scale, y: y + (box.y + BOX_HEIGHT / 2) * scale };
        const isOnShow = at && at.x > 0 && at.x < clientWidth && at.y > 0 && at.y < clientHeight;
        zoomAt(factor, isOnShow ? at : { x: clientWidth / 2, y: clientHeight / 2 });
      },
      fit: () => move(() => fitted(SCALES.smallest, SCALES.smallest)),
    },
    onWheel(event) {
      event.preventDefault();
      const { left, top } = pane.current!.getBoundingClientRect();
      const { deltaX, deltaY, clientX, clientY } = event;
      if (event.ctrlKey || event.metaKey) zoomAt(2 ** (-deltaY / 300), { x: clientX - left, y: clientY - top });
      else if (event.shiftKey && deltaX === 0) panBy(-deltaY, 0);
      else panBy(-deltaX, -deltaY);
    },
    onPointerDown(press) {
      if (press.button !== 0 || (press.target as Element).closest('button')) return;
      let last = press;
      followDrag(press, (event) => {
        panBy(event.clientX - last.clientX, event.clientY - last.clientY);
        last = event;
      });
    },
  };
}
