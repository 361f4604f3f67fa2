import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Top to bottom: a layer may import only those after it. See docs/architecture.md. */
const layers = ['commands', 'tree', 'webview', 'cli', 'operations', 'files', 'bridge', 'broker', 'wire', 'jms'];
const editorLayers = ['commands', 'tree', 'webview'];

const noVscode = { regex: '^vscode$', message: 'Only the editor layers import vscode.' };
const noIo = { regex: '^node:(?!zlib$|crypto$|buffer$)', message: 'This layer does no I/O.' };
const layerRules = {
  bridge: [
    { regex: '^(\\.\\./)+broker/(?!control/protocol$)', message: 'The bridge knows the broker only by its protocol.' },
  ],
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

export default defineConfig(
  { ignores: ['dist/', '**/target/', '**/node_modules/', 'test-results/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  layers.map((layer) => importsOf(layer, `src/${layer}/**`)),
  importsOf('webview', 'src/webview/pages/**', [noVscode, { regex: '^node:', message: 'Pages run in a browser.' }]),
  importsOf('broker', 'src/broker/core/**', [
    noIo,
    { regex: '^(\\.\\./)+(wire|store|servers|control|debug)/', message: 'The core knows no socket, SQL or command.' },
  ]),
);
