import type { VNode } from 'preact';
import { Button } from './controls';

// Zooming a picture, by keys and by buttons.

const STEP = 1.25;

export interface Zoom {
  /** Multiplies the scale. */
  by(factor: number): void;
  fit(): void;
}

/** Zooms on +, - and 0. Returns whether the key was one of them. */
export function zoomByKey(zoom: Zoom, key: string): boolean {
  const action = { '+': () => zoom.by(STEP), '-': () => zoom.by(1 / STEP), '0': zoom.fit }[key];
  action?.();
  return action !== undefined;
}

/** `subject` is what the picture shows, such as "flow". */
export function ZoomButtons({ zoom, subject }: { zoom: Zoom; subject: string }): VNode {
  return (
    <>
      <Button label="Zoom Out" look="icon" icon="zoom-out" repeatable onClick={() => zoom.by(1 / STEP)} />
      <Button label="Zoom In" look="icon" icon="zoom-in" repeatable onClick={() => zoom.by(STEP)} />
      <Button label="Fit" title={`Show the whole ${subject}`} look="icon" icon="screen-full" onClick={zoom.fit} />
    </>
  );
}
