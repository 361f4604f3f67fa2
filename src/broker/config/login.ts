import { createHash, timingSafeEqual } from 'node:crypto';
import { JmsError } from '../../jms/errors';
import { randomHex } from '../../system/random';
import type { Authenticate, Login, Rights } from '../core';

export interface UserAndPassword {
  userName: string;
  password: string;
}

/** The users and rights of a configuration file. */
export interface Access {
  /** Like the core's `Authenticate`. Without `admitsGuests`, a client needs a password or a certificate. */
  authenticate(login: Login, admitsGuests: boolean): Rights | undefined;
  /** Whether anybody has a password or a certificate to log in with. */
  hasLogins: boolean;
}

/** Admits every client whose certificate was verified. Beyond loopback the user still has to give a login. */
export const CERTIFICATE_HOLDERS: Access = {
  hasLogins: false,
  authenticate({ certificateSubject, userName }, admitsGuests) {
    if (!admitsGuests) throw invalidLogin(userName);
    if (certificateSubject !== undefined) return undefined;
    throw new JmsError('SecurityException', "The broker's configuration admits only clients with a certificate.");
  },
};

/**
 * Decides who may connect, and gives the login with which the editor and the command line may do everything.
 * `given` is the login that the user has set for a broker that listens beyond loopback.
 */
export function admission(
  access: Access | undefined,
  given: UserAndPassword | undefined,
  loopback: boolean,
): { authenticate?: Authenticate; login?: UserAndPassword } {
  if (!access && !given) return {};
  const own = access ? { userName: 'jms-workbench', password: randomHex(24) } : given!;
  const authenticate: Authenticate = (login) => {
    if (matches(login, own)) return undefined;
    if (!access) throw invalidLogin(login.userName);
    try {
      return access.authenticate(login, loopback);
    } catch (error) {
      if (given && matches(login, given)) return undefined;
      throw error;
    }
  };
  return { authenticate, login: own };
}

function matches({ userName, password }: Login, expected: UserAndPassword): boolean {
  return samePassword(password, expected.password) && userName === expected.userName;
}

/** Comparing digests takes the same time however much of a guess is right. */
export function samePassword(guess: string | null, password: string | undefined): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return guess !== null && password !== undefined && timingSafeEqual(digest(guess), digest(password));
}

export function invalidLogin(userName: string | null, detail = ''): JmsError {
  return new JmsError('SecurityException', `User name [${userName}] or password is invalid.${detail}`);
}
