import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { RefObject } from 'preact';
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';

export const ROW_HEIGHT = 22;
const HEADER_HEIGHT = 26;

// No browser lays out an element as tall as a million rows. So the scroller holds at most SLOTS of them, and slot n
// shows row n + shift. The wheel and the keys keep the shift, and move row by row; dragging the bar sets it afresh.
const SLOTS = 20_000;
/** Near either end the shift is fixed, so that the wheel reaches the first and the last row. */
const END_ZONE = 1000 * ROW_HEIGHT;

export interface VirtualRows {
  /** The rows to draw, and where. */
  items: { index: number; top: number }[];
  height: number;
  rowsInView: number;
  reveal(index: number): void;
}

export function useVirtualRows(scroller: RefObject<HTMLElement | null>, count: number): VirtualRows {
  const [, redraw] = useReducer((n: number) => n + 1, 0);
  const position = useRef({ shift: 0, top: 0, byWheel: false }).current;
  const slots = Math.min(count, SLOTS);
  const extra = count - slots;
  const viewHeight = (): number => (scroller.current?.clientHeight ?? 0) - HEADER_HEIGHT;
  const shiftAt = (top: number, rows: number): number => {
    const fraction = (top - END_ZONE) / (rows * ROW_HEIGHT - viewHeight() - 2 * END_ZONE);
    return extra && Math.round(extra * Math.min(Math.max(fraction, 0), 1));
  };
  /** `top` is where the view would be in an element of the full height. */
  const moveTo = (top: number): void => {
    const element = scroller.current!;
    position.shift = shiftAt(top, count);
    element.scrollTop = top - position.shift * ROW_HEIGHT;
    position.top = element.scrollTop;
    redraw(undefined);
  };
  const fullTop = (): number => (scroller.current?.scrollTop ?? 0) + position.shift * ROW_HEIGHT;

  const options = {
    count: slots,
    overscan: 10,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(undefined),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());

  position.shift = Math.min(position.shift, extra);
  useLayoutEffect(() => {
    const element = scroller.current!;
    const onScroll = (): void => {
      const jumped = !position.byWheel && element.scrollTop !== position.top;
      position.top = element.scrollTop;
      if (jumped) position.shift = shiftAt(position.top, slots);
      if (jumped) redraw(undefined);
    };
    // Brings the bar back in line with the rows, without moving them.
    const onScrollEnd = (): void => {
      if (shiftAt(fullTop(), count) !== position.shift) moveTo(fullTop());
    };
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener('scroll', onScroll, options);
    element.addEventListener('scrollend', onScrollEnd, options);
    element.addEventListener('wheel', () => (position.byWheel = true), options);
    element.addEventListener('pointerdown', ({ pointerType }) => (position.byWheel = pointerType === 'touch'), options);
    // The list may have grown under a bar that is already at its end.
    if (position.top === element.scrollTop && position.top + element.clientHeight >= element.scrollHeight - 1)
      onScrollEnd();
    return () => listening.abort();
  }, [count]);

  return {
    items: virtualizer.getVirtualItems().map(({ index, start }) => ({ index: index + position.shift, top: start })),
    height: slots * ROW_HEIGHT,
    rowsInView: Math.max(Math.floor(viewHeight() / ROW_HEIGHT), 1),
    reveal(index) {
      const top = index * ROW_HEIGHT;
      if (top < fullTop()) moveTo(top);
      else if (top + ROW_HEIGHT > fullTop() + viewHeight()) moveTo(top + ROW_HEIGHT - viewHeight());
    },
  };
}
