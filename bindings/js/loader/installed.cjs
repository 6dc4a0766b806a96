// The package's files, as Node finds them. This is CommonJS for `__dirname`. It is lazy since a bundler that ignores
// the `module` condition may put it in an ES module, which cannot run either line and uses `halftensor/inline`.
exports.folder = () => __dirname;
exports.glue = () => require('./glue.cjs');
