import { JmsError } from './errors';
import { cutTo } from './wording';

const FIELDS = [
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day of the month', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12 },
  { name: 'day of the week', min: 0, max: 6 },
] as const;

/** The first minute after `now` that a five-field cron entry names, in the broker's time zone. */
export function nextCronTime(entry: string, now: number): number {
  const tokens = entry.trim().split(/\s+/);
  if (tokens.length !== FIELDS.length) throw invalid(entry, `it has ${tokens.length} fields, not 5`);
  const [minutes, hours, days, months, weekdays] = FIELDS.map((field, i) => valuesOf(entry, tokens[i]!, field));
  // If both the day of the month and the weekday are restricted, a day need only match one of them.
  const either = days!.size < 31 && weekdays!.size < 7;
  const dayMatches = (at: Date): boolean => {
    const matches = [days!.has(at.getDate()), weekdays!.has(at.getDay())];
    return months!.has(at.getMonth() + 1) && (either ? matches.includes(true) : !matches.includes(false));
  };

  const at = new Date(now - (now % 60_000) + 60_000);
  // Two 29ths of February are at most eight years apart.
  for (const lastYear = at.getFullYear() + 8; at.getFullYear() <= lastYear;) {
    if (!dayMatches(at)) at.setHours(24, 0);
    else if (hours!.has(at.getHours()) && minutes!.has(at.getMinutes())) return at.getTime();
    else at.setTime(at.getTime() + 60_000);
  }
  throw invalid(entry, 'there is no such date');
}

function valuesOf(entry: string, token: string, { name, min, max }: (typeof FIELDS)[number]): Set<number> {
  const values = new Set<number>();
  for (const part of token.split(',')) {
    const [whole, from, to, every] = /^(?:[*?]|(\d+)(?:-(\d+))?)(?:\/(\d+))?$/.exec(part) ?? [];
    const first = Number(from ?? min);
    const last = Number(to ?? (every ? max : (from ?? max)));
    const step = Number(every ?? 1);
    if (!whole || first < min || last > max || first > last || step < 1) {
      throw invalid(entry, `"${part}" is not a ${name} (${min} to ${max})`);
    }
    // ActiveMQ reads a step as "divisible by", not as counting from the first value.
    for (let value = first; value <= last; value++) if (value % step === 0) values.add(value);
  }
  return values;
}

function invalid(entry: string, cause: string): JmsError {
  return new JmsError('MessageFormatException', `AMQ_SCHEDULED_CRON "${cutTo(entry, 100)}" is invalid: ${cause}.`);
}
