import type { RowTag, ViewId } from '../../tree/row';

/** What one feature declares to VS Code. Write it with `satisfies Feature`, so that its ids become types. */
export interface Feature {
  commands?: Record<`jms.${string}`, CommandSpec>;
  settings?: Record<`jms.${string}`, SettingSpec>;
  activationEvents?: string[];
  /** Any other contribution point that is a list, as package.json has it. Features' lists are joined. */
  contributes?: Record<string, object[]>;
}

export interface CommandSpec {
  title: string;
  /** A codicon's name. Needed if the command is `inline`, or in a view's `navigation` group. */
  icon?: string;
  /** A when clause, or false to keep the command out of the palette. */
  palette?: string | false;
  rows?: RowMenu[];
  /** Any other menu, by VS Code's name for it. */
  menus?: Record<string, { when?: string; group?: string }[]>;
}

/** Offers a command on the tree's rows that have all of these tags. */
export interface RowMenu {
  on: RowTag | RowTag[];
  /** The command's position in the context menu. */
  group: `${RowMenuGroup}@${number}`;
  /** The command's position among the icons on the row, if it has an icon there. */
  inline?: number;
  when?: string;
}

type RowMenuGroup =
  '1_look' | '2_message' | '3_session' | '4_create' | '5_transfer' | '6_debug' | '6_manage' | '7_copy' | '9_remove';

export interface SettingSpec {
  type: 'string' | 'integer' | 'boolean' | 'array' | 'object';
  default: unknown;
  markdownDescription: string;
  /** `machine` means that workspace settings cannot change the setting. */
  scope?: 'machine' | 'window' | 'resource';
  /** If true, an untrusted workspace cannot change the setting. */
  restricted?: boolean;
  minimum?: number;
  maximum?: number;
  [schemaKeyword: string]: unknown;
}

/** For `menus`: in a view's title bar. Group `navigation` is the icons, and any other lies behind the three dots. */
export function inTitle(view: ViewId, group: string, when?: string): NonNullable<CommandSpec['menus']> {
  return { 'view/title': [{ when: `view == ${view}${when ? ` && ${when}` : ''}`, group }] };
}
