// Work that is large enough for the pool to share, for Node and browsers alike.

async function digest(tensor) {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', tensor.toBytes()));
  tensor.dispose();
  return hash.join();
}

/** A digest of the result's bits for each kind of threaded operation. Odd sizes leave ragged last chunks. */
export async function digestResults(ht) {
  const a = ht.randn([701, 515], { seed: 1 });
  const b = ht.randn([515, 389], { seed: 2 });
  const table = ht.randn([20_011, 131], { seed: 3, dtype: 'bfloat16' });
  const heads = ht.randn([1, 6, 197, 32], { seed: 4, dtype: 'float16' });
  const weights = ht.randn([2053, 1024], { seed: 5 });
  const operations = {
    matmul: () => a.matmul(b),
    linearOneRow: () => table.get(7).to('float32').linear(table),
    linearFewRows: () => table.slice(':3').to('float32').linear(table),
    quantize: () => weights.quantize('q4_k'),
    dequantize: () => weights.quantize('q8_0').dequantize('float16'),
    quantizedOneRow: () => weights.get(0).linear(weights.tile([4, 1]).quantize('q4_0')),
    quantizedRows: () => weights.slice(':301').linear(weights.quantize('q6_k'), weights.slice(':', 0)),
    decodedRows: () => weights.slice(':9').to('float64').linear(weights.quantize('q8_0')),
    searchValues: () => table.search(table.get(5), 50, { metric: 'cosine' }).values,
    searchIndices: () => table.search(table.slice(':20'), 10, { metric: 'l2' }).indices,
    searchTies: () => table.sign().search(table.get(5).sign(), 200).indices,
    convert: () => table.to('float16'),
    transposedCopy: () => table.transpose().contiguous(),
    broadcastAdd: () => table.add(table.get(0)),
    exp: () => table.exp(),
    sumAll: () => table.sum(),
    sumOuter: () => table.sum(0),
    sumInner: () => table.sum(1),
    deepProduct: () => table.transpose().matmul(table.slice(':', ':70')),
    searchWide: () => table.search(table.get(5).to('float64').div(3), 50, { metric: 'l2' }).values,
    sort: () => a.sort(),
    argSort: () => table.slice(':', ':3').argSort(0),
    variance: () => table.variance(),
    argMax: () => table.argMax(0),
    softmax: () => table.softmax(),
    layerNorm: () => a.layerNorm(),
    attention: () => ht.attention(heads, heads, heads, { causal: true }),
  };
  const digests = {};
  for (const [name, operation] of Object.entries(operations))
    digests[name] = await digest(ht.scope(operation));
  return digests;
}

/**
 * Grows the heap in every turn of the event loop while the workers of a default `init()` start. So each has loaded
 * before its stack is allocated, in pages that it has not seen. Gives the count of threads.
 */
export async function growWhileWorkersJoin(ht, threads) {
  await ht.init();
  const kept = [];
  for (let turn = 0; turn < 200 && ht.features().threads < threads; turn++) {
    for (const start = Date.now(); Date.now() - start < 100;);
    for (const before = ht.memory().physicalBytes; ht.memory().physicalBytes === before;)
      kept.push(ht.zeros([1 << 17]));
    await new Promise((resolve) => setTimeout(resolve));
  }
  return ht.features().threads;
}

/**
 * Copies into new pages of the heap, again and again, while the workers are still awake from the last operation.
 * A worker that has not noticed the growth traps there, and the caller then waits for ever.
 */
export function growWhileWorking(ht, rounds = 12) {
  return ht.scope(() => {
    const source = ht.ones([9 << 20]);
    let growths = 0;
    let right = 0;
    for (let round = 0; round < rounds; round++) {
      const before = ht.memory().physicalBytes;
      source.sum();
      const copy = source.clone();
      if (ht.memory().physicalBytes > before) growths++;
      if (copy.sum().item() === source.size) right++;
    }
    return { growths, right };
  });
}
