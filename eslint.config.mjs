import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import { noImportCycle } from './scripts/no-import-cycle.ts';
import typescript from 'typescript-eslint';

/** Top to bottom: a layer may import only those after it. See docs/architecture.md. */
const layers = [
  'commands',
  'tree',
  'webview',
  'cli',
  'mcp',
  'operations',
  'project',
  'files',
  'bridge',
  'broker',
  'debugger',
  'wire',
  'jms',
  'system',
];
const editorLayers = ['commands', 'tree', 'webview'];

const noVscode = { regex: '^vscode$', message: 'Only the editor layers import vscode.' };
const noIo = { regex: '^node:(?!zlib$|crypto$|buffer$)', message: 'This layer does no I/O.' };
const notIntoCore = { regex: '(^|/)core(/|$)', message: 'Only the broker imports its core.' };
const layerRules = {
  cli: [notIntoCore],
  bridge: [
    {
      regex: '^(\\.\\./)+broker/(?!control/protocol$|start-error$)',
      message: 'The bridge knows the broker only by its protocol.',
    },
  ],
  broker: [{ regex: '(^|/)core/', message: 'Import the core through its index: ./core or ../core.' }],
  wire: [noIo],
  jms: [noIo],
};

function importsOf(layer, files, extra = []) {
  const above = ['extension', ...layers.slice(0, layers.indexOf(layer))];
  const patterns = [
    { regex: `^(\\.\\./)+(${above.join('|')})(/|$)`, message: 'Imports point down the list of layers.' },
    ...(editorLayers.includes(layer) ? [] : [noVscode]),
    ...(layerRules[layer] ?? []),
    ...extra,
  ];
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

function restrictedSyntax(files, ignores, selector, message) {
  return { files, ignores, rules: { 'no-restricted-syntax': ['error', { selector, message }] } };
}

export default defineConfig(
  { ignores: ['dist/', '**/target/', '**/node_modules/', 'test-results/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { local: { rules: { 'no-import-cycle': noImportCycle } } },
    rules: {
      'local/no-import-cycle': 'error',
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  layers.map((layer) => importsOf(layer, `src/${layer}/**`)),
  importsOf('webview', 'src/webview/pages/**', [noVscode, { regex: '^node:', message: 'Pages run in a browser.' }]),
  importsOf('broker', 'src/broker/core/**', [
    noIo,
    {
      regex: '^(\\.\\./)+(wire|store|servers|services|control|debugger)/',
      message: 'The core knows no socket, SQL or command.',
    },
  ]),
  restrictedSyntax(
    ['src/broker/core/**'],
    ['src/broker/core/change.ts'],
    'CallExpression[callee.property.name=/^(appendMessage|removeMessage|replaceMessage|removeMessagesUpTo)$/]',
    'Messages enter and leave a backlog only in change.ts.',
  ),
  restrictedSyntax(
    layers.slice(0, layers.indexOf('bridge')).map((layer) => `src/${layer}/**`),
    [],
    ':matches(BinaryExpression, SwitchCase) > Literal[value=/^(STOMP|OpenWire)$/i]',
    'Ask the connection what it can do, not which protocol it speaks.',
  ),
);
