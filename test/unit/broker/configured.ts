// A rig whose broker runs under an activemq.xml, and the parts of such files.
import { readBroker } from '../../support/servers/read-config.ts';
import { rigged } from './rig.ts';

export const SCHEDULER = 'schedulerSupport="true"';

export function configured(elements: string, attributes = '', parts = {}) {
  const { policyFor, support } = readBroker(elements, attributes);
  const { persistent, scheduler: schedulerSupport, advisories: advisorySupport } = support;
  return rigged({
    policyFor,
    features: { persistent, schedulerSupport, advisorySupport, file: 'activemq.xml' },
    ...parts,
  });
}

export const entries = (xml: string) =>
  `<destinationPolicy><policyMap><policyEntries>${xml}</policyEntries></policyMap></destinationPolicy>`;

export const interceptors = (...rules: string[]) =>
  `<destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>${rules.join('\n')}</virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>`;

export const composite = (name: string, to: string[], attributes = '') =>
  `<compositeQueue name="${name}" ${attributes}><forwardTo>${to.map((each) => `<queue physicalName="${each}"/>`).join('')}</forwardTo></compositeQueue>`;

export const redelivery = (attributes = '') =>
  `<plugins><redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap><defaultEntry><redeliveryPolicy ${attributes}/></defaultEntry></redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin></plugins>`;
