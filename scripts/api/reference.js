// The reference manual, from the doc comments.

/** @typedef {import('./surface.js').Entry} Entry */
/** @typedef {import('./surface.js').Declaration} Declaration */

/**
 * Each page shows what is declared under its paths, in their order. The longest path that matches a file wins.
 * @type {Record<string, { title: string, paths: string[] }>}
 */
const PAGES = {
  runtime: {
    title: 'Start, errors and memory',
    paths: ['loader/', 'core/errors', 'lifetime/'],
  },
  functions: {
    title: 'Functions that make and combine tensors',
    paths: ['tensor/create', 'tensor/functions'],
  },
  tensor: {
    title: 'Tensor: elements, views and conversion',
    paths: [
      ...['tensor/tensor', 'lifetime/handle'],
      ...['layout', 'read', 'print', 'convert', 'views', 'write', 'check'].map(
        (family) => `tensor/methods/${family}`,
      ),
    ],
  },
  operations: { title: 'Tensor: operations', paths: ['tensor/methods/'] },
  linalg: { title: 'Linear algebra and `einsum`', paths: ['tensor/linalg', 'tensor/einsum'] },
  quantized: { title: 'Quantised tensors', paths: ['tensor/quantized', 'core/blocks'] },
  files: { title: 'Files and hand-offs', paths: ['io/', 'interop/'] },
  tensorflow: {
    title: 'Typed tensors, partial shapes and JTensor',
    paths: ['tensorflow/typed', 'tensorflow/tensor-type', 'tensorflow/partial', 'tensorflow/'],
  },
  pointers: { title: 'Pointers', paths: ['tensorflow/pointer', 'tensorflow/tflite', 'tensorflow/methods'] },
  types: { title: 'Dtypes and shared types', paths: ['core/', 'tensor/'] },
  vectors: {
    title: '`halftensor/vectors`',
    paths: ['vectors/vector-index', 'vectors/', 'vectors/folder/'],
  },
  models: {
    title: '`halftensor/models`',
    paths: ['models/embedder', 'models/reranker', 'models/language-model', 'models/', 'models/sources/'],
  },
};

const NOTICE = '<!-- `npm run api` writes this page from the doc comments in bindings/js/. -->';

const INTRODUCTION = `Every name that the package exports, and the types that their signatures mention. In a method of
\`Tensor\`, \`D\` is the tensor's own dtype unless the method has a \`<D>\` of its own.`;

/** @param {string} file */
function pathOf(file) {
  const paths = Object.values(PAGES).flatMap((page) => page.paths.filter((path) => file.startsWith(path)));
  if (!paths.length) throw new Error(`no page of the reference takes ${file}`);
  return paths.sort((a, b) => b.length - a.length)[0];
}

/**
 * A signature without what only the compiler needs: `this`, and the bounds that say that `D` is a dtype.
 * @param {string} signature
 */
function readable(signature) {
  const text = signature
    .replace(/^(function|const|get) /, '')
    .replace(/\bD extends DType( = DType)?(?=[,>])/, 'D');
  const isOwnDType = text.includes('(this: Tensor<D>');
  return (isOwnDType ? text.replace(/^(\w+)<D>/, '$1').replace(/^(\w+)<D, /, '$1<') : text)
    .replace(/\(this: Tensor(<D>)?(, )?/, '(')
    .replace(signature.startsWith('get ') ? '()' : '', '');
}

/** @param {string} signature */
const code = (signature) => (signature.includes('`') ? `\`\` ${signature} \`\`` : `\`${signature}\``);

/** @param {Entry} entry */
const signatureLines = ({ signatures }) => signatures.map((text) => code(readable(text))).join('<br>\n');

/** @param {Entry} member */
function memberItem(member) {
  const lines = [signatureLines(member), member.comment].filter(Boolean).join('<br>\n');
  return `- ${lines.replace(/\n(?=.)/g, '\n  ')}`;
}

/** @param {Declaration} declaration */
function headingOf({ name, isFamily }) {
  return isFamily ? `${name.replace(/Methods$/, '').replace('HandOff', 'Hand-off')} methods of Tensor` : name;
}

/** @param {Declaration} declaration */
function section(declaration) {
  const { isFamily, isExported, comment, members } = declaration;
  return [
    `## ${headingOf(declaration)}`,
    !isFamily && signatureLines(declaration) + (isExported ? '' : ' (not exported)'),
    comment,
    members.map(memberItem).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * The declarations under a path: in each file, what a program calls and then the types that go with it.
 * @param {Declaration[]} surface
 * @param {string} path
 */
function declarationsUnder(surface, path) {
  const found = surface.filter(({ file }) => pathOf(file) === path);
  const hasValues = (/** @type {string} */ file) => found.some((one) => one.file === file && one.isValue);
  const files = found.filter((one) => one.isFamily).map((one) => one.file);
  files.push(...found.map((one) => one.file).sort());
  const ordered = [...new Set([...files.filter(hasValues), ...files])];
  return ordered.flatMap((file) =>
    found.filter((one) => one.file === file).sort((a, b) => Number(b.isValue) - Number(a.isValue)),
  );
}

/**
 * The links of one page's row in the index: each export, and each family with its methods.
 * @param {string} page
 * @param {Declaration[]} declarations
 */
function contents(page, declarations) {
  const link = (/** @type {Declaration} */ declaration) => {
    const heading = headingOf(declaration);
    const label = declaration.isFamily ? heading.replace(' of Tensor', '') : code(heading);
    return `[${label}](${page}#${heading.toLowerCase().replaceAll(' ', '-')})`;
  };
  const exports = declarations.filter(({ isExported, isFamily }) => isExported && !isFamily);
  const values = exports.filter(({ isValue }) => isValue);
  const families = declarations
    .filter(({ isFamily }) => isFamily)
    .map((family) => `${link(family)}: ${family.members.map(({ name }) => code(name)).join(', ')}`);
  const plain = (values.length || families.length ? values : exports).map(link).join(', ');
  return [plain, ...families].filter(Boolean).map((line) => `- ${line}`);
}

/**
 * @param {Declaration[]} surface
 * @returns {Record<string, string>} Each page's text by its path in the repository.
 */
export function referencePages(surface) {
  /** @type {Record<string, string>} */
  const files = {};
  const index = ['# Reference', NOTICE, INTRODUCTION];
  for (const [name, { title, paths }] of Object.entries(PAGES)) {
    const page = `reference/${name}.md`;
    const declarations = paths.flatMap((path) => declarationsUnder(surface, path));
    const opening = [`# ${title}`, NOTICE, 'Part of the [reference](../reference.md).'];
    files[`docs/${page}`] = `${[...opening, ...declarations.map(section)].join('\n\n')}\n`;
    index.push(`## [${title}](${page})`, contents(page, declarations).join('\n'));
  }
  return { ...files, 'docs/reference.md': `${index.join('\n\n')}\n` };
}
