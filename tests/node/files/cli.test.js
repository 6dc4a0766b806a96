import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as ht from 'halftensor';
import { describeFile, expected, npyOf, safetensorsOf, toHex } from '../../api/files/support.js';
import { repository } from '../../support/server.js';
import { skipIf } from '../../support/skip.js';
import { COMMAND, run, warningsIn } from './command.js';
import { withServer } from './servers.js';
import { fixturePath, scratchFolders, writeSparseTable } from './support.js';

await ht.init({ threads: 1 });
const newFolder = scratchFolders();
const { version } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
const WEIGHTS = fixturePath('safetensors/weights-float32.safetensors');

describe('the command line', () => {
  test('--help and --version', async () => {
    expect(await run('--version')).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
    expect(await run('convert', '--help')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('convert IN OUT'),
    });
  });

  test.each([
    [[], 2, /name a command/],
    [['list'], 2, /unknown command "list"/],
    [['inspect'], 2, /takes one FILE/],
    [['inspect', WEIGHTS, '--fast'], 2, /--fast/],
    [['inspect', WEIGHTS, '--dtype', 'float16'], 2, /does not take --dtype/],
    [['convert', WEIGHTS, 'out.bin'], 2, /must end in/],
    [['convert', WEIGHTS, 'out.npz', '--dtype', 'int8'], 2, /--dtype must be one of float16/],
    [['http://me:secret@localhost/a?secret'], 2, /unknown command "http:\/\/localhost\/a"\n/],
    [
      ['convert', WEIGHTS, 'http://me:secret@localhost/a.npz?secret'],
      2,
      /a path, got "http:\/\/localhost\/a.npz"\n/,
    ],
    [['inspect', 'absent.npy'], 1, /no such file/],
    [['inspect', fixturePath('wrong/checkpoint.pt')], 1, /PyTorch/],
  ])('%j exits with %d and one line', async (args, status, message) => {
    const result = await run(...args);
    expect(result).toEqual({ status, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.stderr).toMatch(/^halftensor: .*\n(Try .*\n)?$/);
  });
});

describe('inspect', () => {
  test('prints a table', async () => {
    expect((await run('inspect', WEIGHTS)).stdout.split('\n')).toEqual([
      'name    dtype    shape    size',
      'steps   int64    [3]      24 B',
      'edges   float32  [12]     48 B',
      'weight  float32  [7, 5]  140 B',
      '',
      'safetensors: 3 tensors, 50 values, 212 B',
      'metadata "format": "pt"',
      '',
    ]);
  });

  // edges is [0, -0, 1, 65504, 65520, -1e5, 1e-8, -1e-9, 6e-8, inf, -inf, 3e38], and steps [1, 2^40, -70000].
  test('--stats counts what float16 would lose', async () => {
    const [steps, edges] = JSON.parse((await run('inspect', WEIGHTS, '--stats', '--json')).stdout).tensors;
    expect(steps).toEqual({
      name: 'steps',
      dtype: 'int64',
      shape: [3],
      numBytes: 24,
      stats: { min: -70000, max: 2 ** 40, nan: 0, infinite: 0, float16Overflow: 2, float16Underflow: 0 },
    });
    expect(edges.stats).toEqual({
      min: -1e5,
      max: Math.fround(3e38),
      nan: 0,
      infinite: 2,
      float16Overflow: 3,
      float16Underflow: 2,
    });
    expect((await run('inspect', WEIGHTS, '--stats')).stdout).toMatch(
      /edges .* -100000 +3e\+38 +0 +2 +3 +2\n/,
    );
  });

  test('--stats adds up the blocks of a long tensor', async () => {
    const values = new Float64Array(400_000).fill(2);
    Object.assign(values, { 0: NaN, 7: -3, 200_000: NaN, 200_001: 1e-300, 399_999: 1e300 });
    const path = join(newFolder(), 'long.npy');
    writeFileSync(path, npyOf('<f8', '400000,', new Uint8Array(values.buffer)));
    const [{ stats }] = JSON.parse((await run('inspect', path, '--stats', '--json')).stdout).tensors;
    expect(stats).toEqual({
      min: -3,
      max: 1e300,
      nan: 2,
      infinite: 0,
      float16Overflow: 1,
      float16Underflow: 1,
    });
  });

  test.each(['safetensors/dtypes.safetensors', 'safetensors/shapes.safetensors', 'npz/deflated.npz'])(
    '--stats takes every tensor of %s',
    async (name) => {
      const { tensors } = JSON.parse((await run('inspect', fixturePath(name), '--stats', '--json')).stdout);
      const measured = expected[name].tensors.filter(([, tensor]) => 'hex' in tensor).map(([key]) => key);
      expect(
        tensors
          .filter(({ stats }) => stats)
          .map((tensor) => tensor.name)
          .sort(),
      ).toEqual(measured);
    },
  );

  test('lets no control character through', async () => {
    const nasty = '\x1b]0;x\x07\r\n\x9b2J\x7f\u202e';
    const path = join(newFolder(), 'nasty.safetensors');
    const entry = (dtype) => ({ dtype, shape: [0], data_offsets: [0, 0] });
    writeFileSync(
      path,
      safetensorsOf({ __metadata__: { [nasty]: nasty }, [nasty]: entry(nasty), plain: entry('F32') }),
    );
    const results = [
      await run('inspect', path),
      await run('inspect', path, '--json'),
      await run('convert', path, `${path}.npz`),
      await run('inspect', nasty),
    ];
    for (const { stdout, stderr } of results) {
      expect(stdout + stderr).toContain('\\u001b');
      expect((stdout + stderr).replaceAll('\n', '')).toMatch(/^[ -~]*$/);
    }
    expect(JSON.parse(results[1].stdout).tensors[0].name).toBe(nasty);
  });
});

describe('convert', () => {
  test.each([
    [
      'float16',
      [
        '3 values of "edges" overflowed float16 and became infinite',
        '2 values of "edges" underflowed float16 and became zero',
      ],
    ],
    ['bfloat16', []],
  ])("to %s, in place, gives PyTorch's file and warns %j", async (dtype, warnings) => {
    const path = join(newFolder(), 'model.safetensors');
    cpSync(WEIGHTS, path);
    const { status, stderr } = await run('convert', path, path, '--dtype', dtype);
    expect(toHex(readFileSync(path))).toBe(
      toHex(readFileSync(fixturePath(`safetensors/weights-${dtype}.safetensors`))),
    );
    expect([status, warningsIn(stderr)]).toEqual([0, warnings]);
  });

  // The least values above zero are 2^-9 and 2^-16, and the greatest 448 and 57344.
  test.each([
    [
      'float8_e4m3fn',
      [
        '2 values of "x" overflowed float8_e4m3fn and became NaN',
        '3 values of "x" underflowed float8_e4m3fn and became zero',
        '1 infinite value of "x" became NaN, since float8_e4m3fn has no infinity',
      ],
    ],
    [
      'float8_e5m2',
      [
        '1 value of "x" overflowed float8_e5m2 and became infinite',
        '1 value of "x" underflowed float8_e5m2 and became zero',
      ],
    ],
    ['float32', ['1 value of "x" underflowed float32 and became zero']],
  ])('to %s counts each kind of loss, over all blocks, and keeps the integers', async (dtype, warnings) => {
    const [path, target] = ['in', 'out'].map((name) => join(newFolder(), `${name}.safetensors`));
    const values = new Float64Array(400_000).fill(1);
    values.set([5e-4, -Infinity, NaN, 0, -0, 500, 2 ** -9]);
    values.set([-5e-4, 1e-300, -1e5], 399_000);
    const saved = { x: ht.tensor(values), steps: ht.tensor([2n ** 60n + 1n]) };
    await ht.save(path, saved);
    const { status, stderr } = await run('convert', path, target, '--dtype', dtype);
    expect([status, warningsIn(stderr)]).toEqual([0, warnings]);
    const steps = await ht.loadTensor(target, { name: 'steps' });
    expect(steps.toArray()).toEqual([2n ** 60n + 1n]);
    for (const tensor of [saved.x, saved.steps, steps]) tensor.dispose();
  });

  test('counts the surrogates that text loses', async () => {
    const path = join(newFolder(), 'in.npy');
    writeFileSync(
      path,
      npyOf('<U2', '2,', new Uint8Array(Uint32Array.of(0xdc80, 0x61, 0xfffd, 0x1f600).buffer)),
    );
    expect(warningsIn((await run('convert', path, `${path}.npz`)).stderr)).toEqual([
      '1 surrogate in the text of "arr_0" could not be kept',
    ]);
  });

  test('tells of the name, the metadata and the bytes that it leaves out, and inspect of the flaws', async () => {
    const path = join(newFolder(), 'in.safetensors');
    const header = { __metadata__: { a: 'b', c: 'd' }, x: { dtype: 'U8', shape: [1], data_offsets: [0, 1] } };
    writeFileSync(path, safetensorsOf(`${JSON.stringify(header)}\0`, [1, 2, 3, 4]));
    const [padded, unused] = [
      'has a header padded with NUL, not spaces',
      'has 3 unused bytes after its last tensor',
    ].map((text) => `"${path}" ${text}`);
    expect(warningsIn((await run('inspect', path, '--json')).stderr)).toEqual([padded, unused]);
    expect(warningsIn((await run('convert', path, `${path}.npy`)).stderr)).toEqual([
      padded,
      `left out: ${unused}`,
      'left out: the metadata (2 keys: "a", "c"), which npy cannot hold',
      'left out: the name "x", which npy cannot hold',
    ]);
    expect(await run('convert', path, path)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/3 unused.*another file/),
    });
  });

  test.each([
    ['sharded/model.safetensors.index.json', 'safetensors', /^$/],
    ['safetensors/unsupported.safetensors', 'safetensors', /^$/],
    ['safetensors/names.safetensors', 'npz', /left out: the metadata/],
    ['safetensors/shapes.safetensors', 'npz', /^$/],
    ['npz/dtypes.npz', 'safetensors', /^$/],
    ['npy/big-endian-fortran.npy', 'safetensors', /^$/],
    ['npy/fortran-text.npy', 'npy', /^$/],
    ['npy/loose-bool.npy', 'npz', /^$/],
    ['npy/two-arrays.npy', 'npy', /perhaps more arrays/],
  ])('keeps every value of %s in %s', async (name, format, warning) => {
    const target = join(newFolder(), `out.${format}`);
    expect(await run('convert', fixturePath(name), target)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(warning),
    });
    const metadata = format === 'safetensors' ? expected[name].metadata : {};
    expect(await describeFile(target)).toEqual({ ...expected[name], metadata });
  });

  test('downloads a file once from a server that ignores Range, though the order changes', async () => {
    const names = ['d', 'c', 'b', 'a'];
    const entries = names.map((name, index) => [
      name,
      { dtype: 'U8', shape: [1], data_offsets: [index, index + 1] },
    ]);
    const body = safetensorsOf(Object.fromEntries(entries), [4, 3, 2, 1]);
    const target = join(newFolder(), 'out.safetensors');
    await withServer(
      () => ({ body }),
      async (url, log) => {
        await run('convert', `${url}model`, target);
        expect(log).toHaveLength(1);
      },
    );
    expect([...readFileSync(target).subarray(-4)]).toEqual([1, 2, 3, 4]);
  });

  test('turns a Fortran array of several row blocks to row-major order', async () => {
    const [rows, columns] = [3000, 3001];
    const folder = newFolder();
    const values = Int32Array.from({ length: rows * columns }, (_, index) => index);
    writeFileSync(
      join(folder, 'in.npy'),
      npyOf('<i4', `${rows}, ${columns}`, new Uint8Array(values.buffer), 'True'),
    );
    await run('convert', join(folder, 'in.npy'), join(folder, 'out.npz'));
    const result = await ht.loadTensor(join(folder, 'out.npz'));
    expect(ht.scope(() => result.equals(ht.tensor(values, { shape: [columns, rows] }).transpose()))).toBe(
      true,
    );
    result.dispose();
  });

  test('leaves out, with a warning, what it cannot write, but never in place', async () => {
    const folder = newFolder();
    const path = join(folder, 'in.npz');
    cpSync(fixturePath('npz/deflated.npz'), path);
    const { status, stderr } = await run('convert', path, join(folder, 'out.safetensors'));
    expect([status, stderr.match(/(?<=left out: ")\w+/g)]).toEqual([
      0,
      ['text', 'pickle', 'complex', 'date'],
    ]);
    const kept = expected['npz/deflated.npz'].tensors.filter(([, tensor]) => tensor.hex);
    expect((await describeFile(join(folder, 'out.safetensors'))).tensors).toEqual(kept);
    expect(await run('convert', path, path)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/"pickle".*another file/),
    });
    expect(readFileSync(path).equals(readFileSync(fixturePath('npz/deflated.npz')))).toBe(true);
  });

  test.each(['out.safetensors', 'in.npz'])(
    'leaves %s whole when the input turns out to be damaged',
    async (name) => {
      const folder = newFolder();
      const tensor = ht.ones([1e6]);
      await ht.save(join(folder, 'in.npz'), tensor);
      tensor.dispose();
      const damaged = readFileSync(join(folder, 'in.npz')).fill(0, 3e6, 3e6 + 4);
      for (const file of ['in.npz', name]) writeFileSync(join(folder, file), damaged);
      const result = await run('convert', join(folder, 'in.npz'), join(folder, name), '--dtype', 'float16');
      expect(result).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/^halftensor: .*checksum does not match\n$/),
      });
      expect(readdirSync(folder)).toEqual([...new Set(['in.npz', name])]);
      expect(readFileSync(join(folder, name)).equals(damaged)).toBe(true);
    },
  );

  test.each([
    ['SIGKILL', null, 2],
    ['SIGINT', 130, 1],
    ['SIGTERM', 143, 1],
  ])('leaves its own input whole on %s', async (signal, status, fileCount) => {
    const folder = newFolder();
    const path = join(folder, 'big.safetensors');
    await writeSparseTable(path, 1_000_000);
    const { size, mtimeMs, ino } = statSync(path);
    const child = spawn(process.execPath, [COMMAND, 'convert', path, path, '--dtype', 'float16']);
    const exited = once(child, 'exit');
    const isWriting = () =>
      readdirSync(folder).some((name) => name.endsWith('.tmp') && statSync(join(folder, name)).size > 1e6);
    while (child.exitCode === null && !isWriting()) await delay(5);
    child.kill(signal);
    expect((await exited)[0]).toBe(status);
    expect(statSync(path)).toMatchObject({ size, mtimeMs, ino });
    expect(readdirSync(folder)).toHaveLength(fileCount);
  });

  // util-linux's script runs a command on a terminal of its own.
  const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');
  skipIf(!hasScript, "util-linux's script is not installed").test(
    'shows a progress bar on a terminal',
    () => {
      const command = `'${process.execPath}' '${COMMAND}' convert '${WEIGHTS}' '${join(newFolder(), 'out.safetensors')}'`;
      const { stdout } = spawnSync('script', ['--quiet', '--command', command, '/dev/null'], {
        encoding: 'utf8',
      });
      expect(stdout).toMatch(/\[[#-]+\] \d+% of \d+ B.*\r.*Wrote 3 tensors/);
    },
  );
});
