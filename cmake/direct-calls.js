// Past 2 GiB, Embind calls each function through a wrapper that looks it up and spreads its arguments, only to
// make a pointer that it returns unsigned. That is a fifth of a small operation, so the others go without.
addToLibrary({
  $getDynCaller__deps: ['$wasmTable'],
  $getDynCaller: (signature, index) => {
    const target = wasmTable.get(index);
    return signature[0] === 'p' ? (...args) => target(...args) >>> 0 : target;
  },
});
