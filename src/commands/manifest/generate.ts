import type { CommandSpec, Feature } from './feature';

export interface Manifest {
  activationEvents: string[];
  capabilities: object;
  contributes: object;
}

export function generateManifest(features: readonly Feature[]): Manifest {
  const commands = features.flatMap(({ commands = {} }) => Object.entries(commands));
  const settings = features.flatMap(({ settings = {} }) => Object.entries(settings));
  return {
    activationEvents: features.flatMap(({ activationEvents = [] }) => activationEvents),
    capabilities: {
      untrustedWorkspaces: {
        supported: 'limited',
        description:
          'In Restricted Mode nothing starts or connects by itself, and the workspace cannot configure the broker.',
        restrictedConfigurations: settings.filter(([, { restricted }]) => restricted).map(([id]) => id),
      },
      virtualWorkspaces: true,
    },
    contributes: {
      viewsContainers: { activitybar: [{ id: 'jms', title: 'JMS', icon: 'media/activity-bar.svg' }] },
      views: {
        jms: [
          { id: 'jms.explorer', name: 'Brokers', icon: 'media/activity-bar.svg', initialSize: 3 },
          { id: 'jms.sessions', name: 'Sessions', icon: 'media/activity-bar.svg', initialSize: 2 },
        ],
      },
      commands: commands.map(([command, { title, icon }]) => ({
        command,
        title,
        category: 'JMS',
        ...(icon && { icon: `$(${icon})` }),
      })),
      menus: joinLists(commands.map(([command, spec]) => menusOf(command, spec))),
      configuration: {
        title: 'JMS Workbench',
        properties: Object.fromEntries(settings.map(([id, spec], order) => [id, { ...spec, order }])),
      },
      ...joinLists(features.map(({ contributes = {} }) => contributes)),
    },
  };
}

function menusOf(command: string, { palette, rows = [], menus = {} }: CommandSpec): Record<string, object[]> {
  const onRows = rows.flatMap(({ on, group, inline, when }) => {
    const tags = [on].flat().map((tag) => `viewItem =~ /\\b${tag}\\b/`);
    const clause = ['view =~ /^jms\\./', ...tags, ...(when ? [when] : [])].join(' && ');
    return [{ when: clause, group }, ...(inline === undefined ? [] : [{ when: clause, group: `inline@${inline}` }])];
  });
  const all = {
    commandPalette: palette === undefined ? [] : [{ when: String(palette) }],
    'view/item/context': onRows,
    ...menus,
  };
  return Object.fromEntries(
    Object.entries(all).map(([menu, items]) => [menu, items.map((item) => ({ command, ...item }))]),
  );
}

function joinLists(tables: Record<string, object[]>[]): Record<string, object[]> {
  const joined: Record<string, object[]> = {};
  for (const [name, list] of tables.flatMap((table) => Object.entries(table))) (joined[name] ??= []).push(...list);
  return joined;
}
