export type { DispatchPolicy } from '../../jms/dispatch-policy';
