/** What stands between two `%`: literal texts, and null for each `_`. */
type Segment = (string | null)[];

/** Takes the earliest place for each segment in turn, which is always right, so it never backtracks. */
export function compileLike(pattern: string, escape: string | undefined): (text: string) => boolean {
  const [first = [], ...middle] = segmentsOf(pattern, escape);
  const last = middle.pop()?.reverse();
  if (!last) return (text) => endOf(first, text, 0) === text.length;
  return (text) => {
    let at = endOf(first, text, 0);
    for (const segment of middle) {
      if (at < 0) return false;
      at = endOfEarliest(segment, text, at);
    }
    return at >= 0 && startOfEnding(last, text) >= at;
  };
}

function segmentsOf(pattern: string, escape: string | undefined): Segment[] {
  const segments: Segment[] = [[]];
  for (let i = 0; i < pattern.length; i++) {
    const segment = segments.at(-1)!;
    const next = pattern[i + 1];
    // Before anything else, the escape character stands for itself.
    const escaped = pattern[i] === escape && (next === '%' || next === '_' || next === escape);
    const character = pattern[escaped ? ++i : i]!;
    if (!escaped && character === '%') segments.push([]);
    else if (!escaped && character === '_') segment.push(null);
    else segment.push((segment.at(-1) ? segment.pop()! : '') + character);
  }
  return segments;
}

/** `_` stands for a whole character, which may be a surrogate pair. */
const widthAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** Where the segment ends if it matches at `start`, else -1. */
function endOf(segment: Segment, text: string, start: number): number {
  let at = start;
  for (const part of segment) {
    if (part === null ? at >= text.length : !text.startsWith(part, at)) return -1;
    at += part?.length ?? widthAt(text, at);
  }
  return at;
}

function endOfEarliest(segment: Segment, text: string, from: number): number {
  const [lead] = segment;
  for (let at = from; at <= text.length; at += widthAt(text, at)) {
    if (lead) at = text.indexOf(lead, at);
    if (at < 0) break;
    const end = endOf(segment, text, at);
    if (end >= 0) return end;
  }
  return -1;
}

/** Where the segment, given last part first, starts if the text ends with it; else negative. */
function startOfEnding(reversed: Segment, text: string): number {
  let at = text.length;
  for (const part of reversed) {
    if (at <= 0 || (part !== null && !text.endsWith(part, at))) return -1;
    at -= part?.length ?? widthAt(text, at - 2);
  }
  return at;
}
