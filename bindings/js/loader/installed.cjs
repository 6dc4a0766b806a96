// The package's files, as Node finds them. This is CommonJS since a server that is bundled as CommonJS has no
// `import.meta`. It is lazy since one that is bundled as an ES module cannot run either line, and uses
// `halftensor/inline` instead.
exports.folder = () => __dirname;
exports.glue = () => require('./glue.cjs');
