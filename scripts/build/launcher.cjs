#!/usr/bin/env node
// The jms-workbench command. Written in ES5 and kept out of the bundle, so that any Node can parse it.
'use strict';

var major = Number(process.versions.node.split('.')[0]);
var minor = Number(process.versions.node.split('.')[1]);

// node:sqlite came out from behind its flag in 22.13 and, on the 23 line, in 23.4.
if (major < 22 || (major === 22 && minor < 13) || (major === 23 && minor < 4)) {
  var needed = major === 23 ? '23.4' : '22.13';
  console.error('jms-workbench needs Node.js %s or newer, but this is Node.js %s.', needed, process.versions.node);
  process.exitCode = 1;
} else {
  /* eslint-disable @typescript-eslint/no-require-imports */
  // Left alone, V8 sizes its heap for the machine, and the broker's garbage takes more memory than its messages. Heap
  // sizes can be set only at a process's start, so it starts again in place. Windows, and Node before 22.15, cannot.
  var flags = require(__dirname + '/cli/broker-flags.json');
  if (
    (process.argv[2] === 'broker' || process.argv[2] === 'run') &&
    process.execArgv.indexOf(flags[0]) < 0 &&
    process.platform !== 'win32' &&
    process.execve
  ) {
    var args = [process.execPath].concat(flags, process.execArgv, process.argv.slice(1));
    process.execve(process.execPath, args, process.env);
  }
  var loader = require(__dirname + '/cli/load.js');
  loader.load(__dirname + '/cli', require).main(process.argv);
}
