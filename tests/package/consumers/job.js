/**
 * What every consumer does: load a file, convert it and search it. It travels as text.
 * With `makeQuery`, the query comes from another entry, which only works if the two share a heap.
 * @returns {Promise<{ dtype: string, nearest: number[], threads: number }>}
 */
export async function job(ht, makeQuery = ht.tensor) {
  await ht.init({ threads: 2 });
  const rows = ht.tensor([1, 0, 0, 1, 0.6, 0.8, -1, 0], { shape: [4, 2] });
  const loaded = await ht.loadTensor(await ht.toBlob({ rows }, { format: 'npz' }));
  const table = loaded.to('bfloat16');
  const nearest = table.search(await makeQuery([0.1, 1]), 3).indices.toArray();
  return { dtype: table.dtype, nearest, threads: ht.features().threads };
}

/** The rows score 0.1, 1, 0.86 and -0.1. */
export const expected = { dtype: 'bfloat16', nearest: [1, 2, 0], threads: 2 };
