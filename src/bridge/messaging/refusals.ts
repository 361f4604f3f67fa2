import { JmsError } from '../../jms/errors';

/** Adds the remedy to what a broker said when it refused a logged-in client. */
export function withRemedy(refusal: JmsError): JmsError {
  const said = refusal.message.replace(/\.?\s*$/, '.');
  if (refusal.type === 'SecurityException') {
    return new JmsError(refusal.type, `Not authorised: ${said} Ask for that right, or use another login.`);
  }
  // Classic merely echoes a bad selector.
  if (refusal.type === 'InvalidSelectorException') {
    return new JmsError(refusal.type, `The broker does not accept the selector: ${said}`);
  }
  return refusal;
}
