/** Reports the pointer from a press until its release, wherever it goes. */
export function followDrag(press: PointerEvent, onMove: (event: PointerEvent) => void): void {
  const handle = press.currentTarget as HTMLElement;
  press.preventDefault();
  handle.setPointerCapture(press.pointerId);
  handle.addEventListener('pointermove', onMove);
  handle.addEventListener('lostpointercapture', () => handle.removeEventListener('pointermove', onMove), {
    once: true,
  });
}
