#!/usr/bin/env node
// The jms-workbench command. Written in ES5 and kept out of the bundle, so that any Node can parse it.
'use strict';

var version = process.versions.node.split('.').map(Number);

// node:sqlite came out from behind its flag in 22.13 and, on the 23 line, in 23.4.
if (version[0] < 22 || (version[0] === 22 && version[1] < 13) || (version[0] === 23 && version[1] < 4)) {
  var needed = version[0] === 23 ? '23.4' : '22.13';
  console.error('jms-workbench needs Node.js %s or newer, but this is Node.js %s.', needed, process.versions.node);
  process.exitCode = 1;
} else {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  require('./cli/load.js');
}
