// All of the library's code and state, for any runtime. The other files here tell it where it runs, and export
// its public part. In the package they import one copy of it, so a program has one heap whichever it imports.
export * from '../index.js';
export { useFilesystem } from '../io/filesystem.js';
export { offerHost, useHost } from '../loader/host.js';
