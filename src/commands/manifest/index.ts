/** What the extension declares to VS Code. `npm run manifest` writes it into package.json. */
export const manifest = {
  activationEvents: [],
  capabilities: {},
  contributes: {},
};
