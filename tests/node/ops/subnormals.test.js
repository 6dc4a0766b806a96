// The library times subnormals to choose how it reads small floats, so a false clock makes that choice here.
import { inNode } from '../../support/child.js';

/** With a tick of 0 the library learns nothing, and takes the long way. With equal ticks subnormals seem free. */
async function resultsWithClock(ht, tick) {
  const { createHash } = await import('node:crypto');
  await ht.init({ threads: 1 });
  let readings = 0;
  performance.now = () => tick * readings++;

  const results = {};
  const misread = [];
  for (const dtype of ['float16', 'float8_e4m3fn', 'float8_e5m2']) {
    const [count, bits] = dtype === 'float16' ? [65536, 'uint16'] : [256, 'uint8'];
    const every = ht.arange(count, { dtype: 'int32' }).to(bits).bitcast(dtype);
    // Each pattern in each of the eight places of a step, and in a last step that overlaps.
    for (let place = 0; place < 9; place++) {
      const rows = ht.zeros([count, 9], { dtype });
      rows.slice(':', place).copyFrom(every);
      const ones = ht.ones([9]);
      for (const read of [ones.linear(rows), ones.matmul(rows.transpose().contiguous()), rows.sum(1)]) {
        const isRight = read.equal(every).logicalOr(read.isNaN().logicalAnd(every.isNaN()));
        if (!isRight.all().item()) misread.push(`${dtype} at ${place}`);
      }
    }

    // Magnitudes from below the subnormals up, with zeros of both signs and an infinity.
    const scales = ht.rand([301, 200], { seed: 1 }).mul(-20).exp();
    const table = ht.randn([301, 200], { seed: 2 }).mul(scales).to(dtype).setFloat(Infinity, 7, 3);
    const query = ht.randn([200], { seed: 3 });
    const batch = ht.randn([11, 200], { seed: 4 });
    const head = (rows) => table.slice(null, null, rows, ':64');
    const attend = (keys, values) =>
      ht.attention(batch.slice(null, ':3', null, ':64'), head(keys), head(values)).flatten();
    const calls = {
      linear: () => query.slice(':197').linear(table.slice(':', ':197')),
      attention: () => attend('8:108', '108:208'),
      'attention to an infinite key': () => attend(':100', '108:208'),
      'attention to an infinite value': () => attend('8:108', ':100'),
      matmul: () => query.matmul(table.slice(':200')),
      sum: () => table.sum(1),
      'sum(0)': () => table.sum(0),
      add: () => table.add(table.slice('::-1')),
      rmsNorm: () => table.rmsNorm(query),
      normalize: () => table.mul(1e-4).to(dtype).normalize(),
      dot: () => table.search(query, 301).values,
      cosine: () => table.search(query, 301, { metric: 'cosine' }).values,
      l2: () => table.search(query.mul(0.01), 301, { metric: 'l2' }).values,
      screened: () => table.search(table.slice('8:20'), 3, { metric: 'cosine' }).values,
    };
    for (const [name, call] of Object.entries(calls)) {
      // As text, every NaN is alike and each zero keeps its sign.
      const values = Array.from(call(), (value) => (Object.is(value, -0) ? '-0' : value));
      results[`${dtype} ${name}`] = createHash('sha256').update(values.join()).digest('hex');
    }
  }
  return { readings, misread, results };
}

test('small floats give the same results whether or not subnormals are avoided', async () => {
  const [long, short] = await Promise.all([0, 1].map((input) => inNode(resultsWithClock, { input })));
  // One gave up on the clock, and the other was satisfied at once. Neither asked twice.
  expect([long.readings, short.readings]).toEqual([2001, 6]);
  expect([long.misread, short.misread]).toEqual([[], []]);
  expect(long.results).toEqual(short.results);
});
