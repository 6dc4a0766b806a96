// The declarations say how many arguments each call takes, and the library must agree.
import { readFileSync } from 'node:fs';
import * as ht from 'halftensor';
import ts from 'typescript';

await ht.init();

/** A program must always be able to free a handle, Java's pass a flag for that, and JSON.stringify passes a key. */
const TOLERANT = /\.(dispose|close|deallocate|keep|toJSON)$/;

const OWNERS = {
  Tensor: () => ht.zeros([2]),
  QuantizedTensor: () => ht.zeros([32]).quantize('q8_0'),
  Pointer: () => new ht.Pointer(2),
  TfLiteBFloat16: () => new ht.TfLiteBFloat16(),
  JTensor: () => ht.JTensor.create(ht.zeros([2])),
  PartialTensorShape: () => new ht.PartialTensorShape([2]),
  TensorType: () => ht.TFloat16,
};

/** The most arguments of each function, method and constructor, over its overloads. */
function declaredCalls() {
  const calls = new Map();
  for (const line of readFileSync(new URL('api.snapshot.txt', import.meta.url), 'utf8').split('\n')) {
    const [, owner, member] = /^(\w+)\.(.*)/.exec(line) ?? /^()\w+: export function (.*)/.exec(line) ?? [];
    if (owner !== '' && !(owner in OWNERS)) continue;
    const [node] = ts.createSourceFile('', `class C { ${member} }`, ts.ScriptTarget.Latest).statements[0]
      .members;
    const name = ts.isConstructorDeclaration(node)
      ? 'constructor'
      : ts.isMethodDeclaration(node) && node.name.text;
    const key = `${owner}.${name}`;
    if (!name || TOLERANT.test(key)) continue;
    const parameters = node.parameters.filter((parameter) => parameter.name.text !== 'this');
    const count = parameters.at(-1)?.dotDotDotToken ? Infinity : parameters.length;
    const receiver = owner === '' ? () => ht : member.startsWith('static ') ? () => ht[owner] : OWNERS[owner];
    const call = (args) => (name === 'constructor' ? new ht[owner](...args) : receiver()[name](...args));
    calls.set(key, { call, most: Math.max(count, calls.get(key)?.most ?? 0) });
  }
  return calls;
}

async function refusesAsSurplus(call, count) {
  try {
    await ht.scope(() => [call(Array(count).fill(null))])[0];
    return false;
  } catch (error) {
    return error.code === 'ARGUMENT' && /: takes (no|at most)/.test(error.message);
  }
}

test('every call takes the arguments that it declares, and refuses one more', async () => {
  const calls = declaredCalls();
  const wrong = [];
  for (const [name, { call, most }] of calls) {
    if (await refusesAsSurplus(call, Math.min(most, 9))) wrong.push(`${name} takes too few`);
    if (most < Infinity && !(await refusesAsSurplus(call, most + 1))) wrong.push(`${name} takes too many`);
  }
  expect(wrong).toEqual([]);
  expect(calls.size).toBeGreaterThan(200);
});

test('undefined is no argument, and a function may be the callback of `map`', () => {
  ht.scope(() => {
    const x = ht.tensor([1, 4]);
    expect(x.sqrt(undefined).toArray()).toEqual([1, 2]);
    expect([x.toOnnx(), x.toOnnx()].map(ht.fromOnnx)[1].toArray()).toEqual([1, 4]);
    expect(() => x.sqrt(2)).toThrow('sqrt: takes no arguments, but also got 2');
  });
});
