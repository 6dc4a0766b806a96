// Past 2 GiB, Embind calls each function through a wrapper that looks it up and spreads its arguments, only to
// make a pointer that it returns unsigned. That is a fifth of a small operation, so the others go without.
addToLibrary({
  $getDynCaller__deps: ['$wasmTable'],
  $getDynCaller: (signature, index) => {
    const target = wasmTable.get(index);
    return signature[0] === 'p' ? (...args) => target(...args) >>> 0 : target;
  },
});

// Only numbers and handles cross, so the code for Embind's other built-in types stays out of the glue.
for (const type of ['bigint', 'bool', 'emval', 'memory_view', 'std_string', 'std_wstring']) {
  const name = `_embind_register_${type}`;
  // Emscripten counts the parameters against the signature.
  const parameters = Array.from(LibraryManager.library[`${name}__sig`].slice(1), (_, i) => `p${i}`);
  addToLibrary({ [name]: `(${parameters}) => {}`, [`${name}__deps`]: [] });
}
