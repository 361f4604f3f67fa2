export type { Placeholders } from '../jms/placeholders';
