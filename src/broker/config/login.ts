import { createHash, timingSafeEqual } from 'node:crypto';
import { JmsError } from '../../jms/errors';
import type { Authenticate } from '../core';

/** Accepts this one login. Comparing digests takes the same time however much of a guess is right. */
export function onlyLogin(login: { userName: string; password: string }): Authenticate {
  const digest = (...parts: (string | null)[]): Buffer => createHash('sha256').update(JSON.stringify(parts)).digest();
  return ({ userName, password }) => {
    if (timingSafeEqual(digest(userName, password), digest(login.userName, login.password))) return undefined;
    throw new JmsError('SecurityException', `User name [${userName}] or password is invalid.`);
  };
}
