import * as ht from 'halftensor';
import { VectorIndex } from 'halftensor/vectors';
import { withoutLeaks } from '../tensor/support.js';

const STORAGES = ['float32', 'float16', 'bfloat16', 'int8', 'binary'];
export const METRICS = ['cosine', 'dot', 'l2'];
export const KINDS = STORAGES.flatMap((storage) =>
  METRICS.map((metric) => [`${storage}, ${metric}`, { storage, metric }]),
);

export const range = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);
export const idsOf = (hits) => hits.map(({ id }) => id);

/** All that an index holds, as plain data. */
export const contentsOf = (index) =>
  index.ids().map((id) => ({ id, vector: [...index.get(id).vector], data: index.get(id).data }));

/** Gives `body` a new index, after whose disposal the heap must hold what it held before. */
export function withIndex(options, body) {
  withoutLeaks(() => {
    const index = new VectorIndex(options);
    try {
      body(index);
    } finally {
      index.dispose();
    }
  });
}

/** In float64. */
export function scoreOf(metric, a, b) {
  const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);
  if (metric === 'l2') return Math.hypot(...a.map((value, i) => value - b[i]));
  return metric === 'dot' ? dot(a, b) : dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

/** Unit vectors in 100 clusters, all near one direction, as those of e5 are. */
export function cone(count, dimensions, seed, direction = 0) {
  return ht.scope(() => {
    const topics = ht.randn([100, dimensions], { seed: 100 }).take(
      range(count).map((i) => i % 100),
      0,
    );
    const axis = ht
      .randn([dimensions], { seed: 200 + direction })
      .sign()
      .mul(5);
    return ht.randn([count, dimensions], { seed }).mul(0.5).add(topics).add(axis).normalize();
  });
}
