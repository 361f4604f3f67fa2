import type { VNode } from 'preact';
import type { Patch } from '../../../jms/patch';
import { PROPERTY_TYPES } from '../../../jms/values';
import { Button, type Choice, Select } from '../shared/controls';
import { TextBox } from '../shared/text-box';
import { NAME_HINTS, type PaneProps } from './shared';

const KINDS: Choice<Patch['kind']>[] = [
  { value: 'field', label: 'Body field' },
  { value: 'property', label: 'Property' },
];

function actionsFor(kind: Patch['kind']): Choice<Patch['as']>[] {
  const types: readonly Patch['as'][] = kind === 'field' ? ['string', 'json'] : PROPERTY_TYPES;
  return [
    { value: 'keep', label: 'Set, same type' },
    ...types.map((value) => ({ value, label: `Set as ${value === 'json' ? 'JSON' : value}` })),
    { value: 'remove', label: 'Remove' },
  ];
}

export function Patches({ state: { patches, groupBy }, update }: PaneProps): VNode {
  const change = (index: number, changes: Partial<Patch>): void =>
    update((old) => ({ patches: old.patches.with(index, { ...old.patches[index]!, ...changes }) }));
  // The part that the user groups by is the likeliest one to be wrong.
  const part = 'name' in groupBy && patches.length === 0 ? groupBy : ({ kind: 'field', name: '' } as const);
  const add = (): void => update({ patches: [...patches, { ...part, as: 'keep', value: '' }] });
  return (
    <div class="patches">
      <div class="bar">
        <h2>Patch</h2>
        <span class="muted spacer">{patches.length === 0 && 'None: the messages go as they were sent.'}</span>
        <Button label="Add Patch" look="quiet" icon="add" onClick={add} />
      </div>
      {patches.map(({ kind, name, as, value }, index) => (
        <div key={index} class="bar" role="group" aria-label={`Patch ${index + 1}`}>
          <Select
            label="Part"
            value={kind}
            choices={KINDS}
            onChange={(to) => change(index, { kind: to, as: 'keep' })}
          />
          <TextBox
            code
            label="Name"
            value={name}
            list={`${kind}-names`}
            placeholder={NAME_HINTS[kind]}
            onChange={(to) => change(index, { name: to })}
          />
          <Select label="Change" value={as} choices={actionsFor(kind)} onChange={(to) => change(index, { as: to })} />
          {as !== 'remove' && (
            <TextBox
              code
              label="Value"
              value={value}
              placeholder="Value"
              onChange={(to) => change(index, { value: to })}
            />
          )}
          <Button
            label="Delete Patch"
            look="icon"
            icon="close"
            onClick={() => update({ patches: patches.toSpliced(index, 1) })}
          />
        </div>
      ))}
    </div>
  );
}
