export { describeDispatch, type DispatchPolicy } from '../../jms/dispatch-policy';
