// Reads the public API from the declarations that ship.
import { join, relative } from 'node:path';
import ts from 'typescript';
import { SUBPATHS } from '../build/subpaths.js';
import { root } from '../lib/process.js';

const folder = join(root, 'dist/types');

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string[]} signatures One line each; for a class or an interface, its heading.
 * @property {string} comment
 * @property {string} file Where it is declared, under dist/types/.
 */

/**
 * `isFamily` marks a class that only lends its methods to `Tensor`. `subpath` is such as `models`, or empty for the
 * main entry.
 * @typedef {Entry & { subpath: string, isExported: boolean, isValue: boolean, isFamily: boolean, members: Entry[] }} Declaration
 */

const printer = ts.createPrinter({ removeComments: true });

/** @param {ts.Node} node */
const hasMembers = (node) => ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node);

/** @param {ts.Node} node */
function signatureOf(node) {
  const file = node.getSourceFile();
  const text = hasMembers(node)
    ? file.text.slice(node.getStart(), node.members.pos - 1)
    : printer.printNode(ts.EmitHint.Unspecified, node, file);
  return text
    .replace(/^(export )?(declare )?/, ts.isVariableDeclaration(node) ? 'const ' : '')
    .replace(/import\(["'][^)]*\)\./g, '')
    .replaceAll('"', "'")
    .replace(/\s+/g, ' ')
    .replace(/;(?= \}|$)/g, '')
    .trim();
}

/** @param {ts.Node} node */
function publicMembers(node) {
  if (!hasMembers(node)) return [];
  return [...node.members].filter(
    (member) =>
      !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier) &&
      !(member.name && ts.isPrivateIdentifier(member.name)),
  );
}

/**
 * @param {string} name
 * @param {readonly ts.Node[]} nodes The overloads or the merged parts of one thing.
 * @returns {Entry}
 */
function entryOf(name, nodes) {
  const comments = nodes.flatMap((node) => ts.getJSDocCommentsAndTags(node).filter(ts.isJSDoc));
  const texts = comments.map((comment) =>
    comment
      .getText()
      .replace(/^\/\*\*|\*\/$|^ *\*(?!\/) ?/gm, '')
      .trim(),
  );
  return {
    name,
    signatures: [...new Set(nodes.map(signatureOf))],
    comment: [...new Set(texts)].join('\n\n'),
    file: relative(folder, nodes[0].getSourceFile().fileName),
  };
}

/** @param {readonly ts.Node[]} nodes */
function memberEntries(nodes) {
  /** @type {Map<string, ts.Node[]>} */
  const byName = new Map();
  for (const member of nodes.flatMap(publicMembers)) {
    const isStatic = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static;
    const name = (isStatic ? 'static ' : '') + (member.name?.getText() ?? 'constructor');
    byName.set(name, [...(byName.get(name) ?? []), member]);
  }
  return [...byName].map(([name, overloads]) => entryOf(name, overloads));
}

/**
 * The package's exports, and the unexported types that they mention.
 * @returns {Declaration[]}
 */
export function readSurface() {
  const entries = ['', ...SUBPATHS].map((subpath) => join(folder, subpath, 'index.d.ts'));
  const program = ts.createProgram(entries, { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
  const checker = program.getTypeChecker();
  const resolve = (/** @type {ts.Symbol} */ symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const exports = entries.flatMap((entry) => {
    const module = checker.getSymbolAtLocation(/** @type {ts.SourceFile} */ (program.getSourceFile(entry)));
    return checker.getExportsOfModule(/** @type {ts.Symbol} */ (module));
  });
  const exportedNames = new Map(exports.map((symbol) => [resolve(symbol), symbol.name]));
  const symbols = new Set(exportedNames.keys());

  /** @param {ts.Node} node */
  function collectMentions(node) {
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = found && resolve(found);
    const { Class, Interface, TypeAlias, BlockScopedVariable, Function } = ts.SymbolFlags;
    const isNamedType =
      symbol && symbol.flags & (Class | Interface | TypeAlias | BlockScopedVariable | Function);
    if (isNamedType && symbol.declarations?.length) symbols.add(symbol);
    ts.forEachChild(node, collectMentions);
  }
  // A Set's iterator also visits what is added on the way.
  for (const symbol of symbols) symbol.declarations?.forEach(collectMentions);

  // Each family joins Tensor through an interface that extends it. Programs never see either by name.
  const tensor = /** @type {ts.Symbol} */ ([...symbols].find((symbol) => symbol.name === 'Tensor'));
  const joins = (tensor.declarations ?? []).filter(ts.isInterfaceDeclaration);
  const families = joins.map(
    (node) => checker.getTypeAtLocation(node.heritageClauses?.[0].types[0] ?? node).symbol,
  );

  // In reading order: the families as they join Tensor, then each file from top to bottom.
  const position = (/** @type {ts.Symbol} */ symbol) => symbol.declarations?.[0].pos ?? 0;
  const others = [...symbols].filter((symbol) => !families.includes(symbol));
  return [...families, ...others.sort((a, b) => position(a) - position(b))].map((symbol) => {
    const nodes = (symbol.declarations ?? []).filter((node) => !joins.some((join) => join === node));
    const entry = entryOf(exportedNames.get(symbol) ?? symbol.name, nodes);
    return {
      ...entry,
      subpath: SUBPATHS.find((subpath) => entry.file.startsWith(`${subpath}/`)) ?? '',
      isExported: exportedNames.has(symbol),
      isValue: Boolean(symbol.flags & ts.SymbolFlags.Value),
      isFamily: families.includes(symbol),
      members: memberEntries(nodes),
    };
  });
}
