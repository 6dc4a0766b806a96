import * as ht from 'halftensor';
import { readFixture } from '../../../support/fixtures.js';
import { mismatch } from './compare.js';
import { invoke } from './invoke.js';
import { LAYOUTS, makeOperand } from './operands.js';

const MOST_FAILURES_SHOWN = 8;

export async function readCases(family) {
  const packed = new Blob([await readFixture(`ops/${family}.bin`)]);
  const unpacked = new Response(packed.stream().pipeThrough(new DecompressionStream('deflate')));
  const bytes = new Uint8Array(await unpacked.arrayBuffer());
  const arraysStart = 4 + new DataView(bytes.buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, arraysStart)), (key, value) => {
    if (key === 'bytes' || key === 'low' || key === 'high') {
      return bytes.slice(arraysStart + value[0], arraysStart + value[0] + value[1]);
    }
    if (value?.number) return Number(value.number);
    return value?.bigint ? BigInt(value.bigint) : value;
  });
}

function mapOperands(value, change) {
  if (typeof value !== 'object' || value === null) return value;
  if (value.operand) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapOperands(item, change));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapOperands(item, change)]));
}

/** The layouts of a case's first operand and of its others. */
function layoutPairs(operandCount) {
  if (operandCount === 0) return [['contiguous', 'contiguous']];
  const alike = Object.keys(LAYOUTS).map((name) => [name, name]);
  const mixed = [
    ['contiguous', 'swapped'],
    ['swapped', 'contiguous'],
    ['contiguous', 'padded'],
    ['stepped', 'reversed'],
  ];
  return operandCount > 1 ? [...alike, ...mixed] : alike;
}

function outcomeMismatch({ call, expected }, args, accepted) {
  let result;
  try {
    result = invoke(call, args);
  } catch (error) {
    return error instanceof ht.TensorError && error.code === expected.refused ? null : `threw ${error}`;
  }
  return mismatch(result, expected, accepted);
}

function describeCall({ call, args }) {
  const shown = mapOperands(args, (spec) => {
    const spread = spec.bytes ? '' : ` ${spec.center}±${spec.scale}`;
    const patches = spec.patches ? ` with ${spec.patches.join('; ')}` : '';
    return `${spec.operand}[${spec.shape}]${spread}${patches}${spec.broadcastTo ? ' broadcast' : ''}`;
  });
  const readable = (_, value) =>
    typeof value === 'bigint' || typeof value === 'number' ? `${value}` : value;
  return `${call}(${JSON.stringify(shown, readable).slice(1, -1).replaceAll('"', '')})`;
}

/** Runs one case in every layout, and describes its first failure or gives null. */
export function caseFailure(testCase) {
  return ht.scope(() => {
    const sources = new Map();
    mapOperands(testCase.args, (spec) => sources.set(spec, makeOperand(spec)));
    const [first] = sources.keys();
    const accepted = new Map();
    for (const layouts of layoutPairs(sources.size)) {
      const arrange = (spec) => {
        const operand = LAYOUTS[layouts[spec === first ? 0 : 1]](sources.get(spec));
        return spec.broadcastTo ? operand.broadcastTo(spec.broadcastTo) : operand;
      };
      const problem = ht.scope(() =>
        outcomeMismatch(testCase, mapOperands(testCase.args, arrange), accepted),
      );
      if (problem) return `${describeCall(testCase)}, ${layouts.join(' and ')}: ${problem}`;
    }
    return null;
  });
}

/** Declares one test for each name among a family's cases. */
export function testCases(cases) {
  test.each([...new Set(cases.map(({ name }) => name))])('%s', (name) => {
    const before = ht.memory().totalCount;
    const failures = cases.filter((testCase) => testCase.name === name).map(caseFailure);
    expect(failures.filter(Boolean).slice(0, MOST_FAILURES_SHOWN)).toEqual([]);
    expect(ht.memory().totalCount).toBe(before);
  });
}
