/** What the race times, in order. It stands apart so that the page can list it without loading the library. */
export const WORKS = [
  'float32 to float16',
  'float16 to float32',
  'float32 to bfloat16',
  'bfloat16 to float32',
  'search of bfloat16',
] as const;

export type Work = (typeof WORKS)[number];
