// The dtypes, block formats, limits and codes of the core, as TypeScript.

/** @typedef {import('./description.js').Description} Description */

/**
 * The typed array that holds a dtype's bits. Narrow floats have none of their own that every runtime knows.
 * @param {{ kind: string, bytes: number, isNarrow: boolean }} dtype
 */
function storageArray({ kind, bytes, isNarrow }) {
  if (kind === 'float' && !isNarrow) return `Float${8 * bytes}Array`;
  return `${bytes === 8 ? 'Big' : ''}${kind === 'signed' ? 'Int' : 'Uint'}${8 * bytes}Array`;
}

/** @param {Description} description */
function dtypesModule({ dtypes: rows, dtypeKind }) {
  const dtypes = rows.map(({ compute, ...row }, code) => {
    const kind = dtypeKind.names[row.kind];
    return { ...row, kind, isNarrow: kind === 'float' && compute !== code };
  });
  /** @param {(dtype: (typeof dtypes)[0]) => boolean} isMember */
  const union = (isMember) =>
    dtypes.flatMap((dtype) => (isMember(dtype) ? [`'${dtype.name}'`] : [])).join(' | ');
  const isInteger = (/** @type {string} */ kind) => kind === 'signed' || kind === 'unsigned';
  const numeric = dtypes.filter(({ kind }) => kind !== 'string');
  const arrays = numeric.map((dtype) => `${dtype.name}: ${storageArray(dtype)}`);
  const facts = dtypes.map(({ name, ...rest }) => `${name}: ${JSON.stringify(rest)}`);

  return `/** The floats that are stored in 8 or 16 bits and computed in float32. */
export type NarrowDType = ${union(({ isNarrow }) => isNarrow)};

/** The floating-point element types. */
export type FloatDType = NarrowDType | ${union(({ kind, isNarrow }) => kind === 'float' && !isNarrow)};

/** The integer element types. */
export type IntegerDType = ${union(({ kind }) => isInteger(kind))};

/** The type of a tensor's elements. */
export type DType = FloatDType | IntegerDType | ${union(({ kind }) => kind !== 'float' && !isInteger(kind))};

/** The typed array that holds a dtype's bits as stored. */
export type StorageOf<D extends DType> = {
  ${[...arrays, 'string: never'].join(';\n  ')};
}[D];

/** @internal */
export const STORAGE_ARRAYS = {
  ${arrays.join(',\n  ')},
};

/**
 * In the order of their codes. DTypeFacts in src/tensor/dtype.h explains the fields.
 * @internal
 */
export const DTYPE_FACTS = {
  ${facts.join(',\n  ')},
} as const;`;
}

/** @param {Description} description */
function blocksModule({ blockFormats }) {
  const union = (/** @type {{ name: string }[]} */ rows) => rows.map(({ name }) => `'${name}'`).join(' | ');
  const facts = blockFormats.map(({ name, ...rest }) => `${name}: ${JSON.stringify(rest)}`);
  return `/** The block formats that \`quantize\` makes. */
export type QuantizeFormat = ${union(blockFormats.filter(({ canEncode }) => canEncode))};

/** The block formats that a \`QuantizedTensor\` can hold. */
export type BlockFormat = QuantizeFormat | ${union(blockFormats.filter(({ canEncode }) => !canEncode))};

/**
 * The values and bytes in one block of each format.
 * @internal
 */
export const BLOCK_FORMATS: Record<BlockFormat, { values: number; bytes: number; canEncode: boolean }> = {
  ${facts.join(',\n  ')},
};

/** @internal */
export const QUANTIZE_FORMATS = Object.keys(BLOCK_FORMATS).filter(
  (name) => BLOCK_FORMATS[name as BlockFormat].canEncode,
) as QuantizeFormat[];`;
}

/** @param {Description} description */
function constantsModule({ limits, errorCode, scalarKind }) {
  // The first stands for success.
  const failures = errorCode.names
    .slice(1)
    .map((name) => name.replace(/(?<=..)(?=[A-Z])/g, '_').toUpperCase());
  const kinds = Object.fromEntries(scalarKind.names.map((name, code) => [name.toLowerCase(), code]));
  return [
    ...Object.entries(limits).map(([name, value]) => `export const ${name} = ${value};`),
    `export const FAILURES = ${JSON.stringify(failures)} as const;`,
    `export const SCALAR_KINDS = ${JSON.stringify(kinds)};`,
  ].join('\n');
}

/**
 * @param {Description} description
 * @returns {Record<string, string>} Sources by their paths under bindings/js/.
 */
export function factModules(description) {
  return {
    'core/dtypes.generated.ts': dtypesModule(description),
    'core/blocks.generated.ts': blocksModule(description),
    'core/constants.generated.ts': constantsModule(description),
  };
}
