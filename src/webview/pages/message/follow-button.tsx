import type { VNode } from 'preact';
import type { Params } from '../../protocol/channel';
import { Button } from '../shared/controls';
import { request } from '../shared/host';

/** For any page whose host calls `handleMessages`. */
export function FollowButton({ connectionId, messageId, stored }: Params<'follow'>): VNode {
  return (
    <Button
      label="Follow"
      title="What led to this message, and what it led to"
      look="quiet"
      icon="type-hierarchy-sub"
      onClick={() => void request('follow', { connectionId, messageId, stored })}
    />
  );
}
