// A SIMD build of a library that does nothing but Fourier transforms. Its plan and its buffers are made beforehand.
import createModule from '@echogarden/pffft-wasm/simd';

const REAL = 0;
const FORWARD = 0;

export async function pffft() {
  const library = await createModule();
  return ({ op }, [x]) => {
    const [lines, length] = x.shape;
    // It takes only multiples of 32 whose other factors are 2, 3 and 5.
    if (op !== 'rfft' || length % 32 !== 0) return [];
    const plan = library._pffft_new_setup(length, REAL);
    const [from, to, work] = [lines, lines, 1].map((count) =>
      library._pffft_aligned_malloc(4 * count * length),
    );
    library.HEAPF32.set(x.values(), from / 4);
    const way = {
      run() {
        for (let at = 0; at < 4 * lines * length; at += 4 * length)
          library._pffft_transform_ordered(plan, from + at, to + at, work, FORWARD);
      },
      // It puts the last real part where the first imaginary one would be.
      read() {
        const values = new Float32Array(lines * (length + 2));
        for (let line = 0, at = 0; line < lines; line++, at += length + 2) {
          values.set(library.HEAPF32.subarray(to / 4 + line * length, to / 4 + (line + 1) * length), at);
          [values[at + length], values[at + 1]] = [values[at + 1], 0];
        }
        return values;
      },
      close() {
        library._pffft_destroy_setup(plan);
        for (const buffer of [from, to, work]) library._pffft_aligned_free(buffer);
      },
    };
    return [way];
  };
}
