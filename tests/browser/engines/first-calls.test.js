import { describeInEachEngine } from '../../support/browser.js';

// An engine interprets a function at first, and its interpreter may handle exceptions otherwise than its compilers.
describeInEachEngine('the first calls of a page', (_engine, inPage) => {
  test('fail with a TensorError, and free what they took', async () => {
    const outcome = await inPage(async () => {
      const ht = await import('/dist/web.js');
      await ht.init({ maxBytes: 1000 });
      const mistakes = [
        () => ht.zeros([2]).add(ht.zeros([3])),
        () => ht.zeros([2, 2]).take([5], 0),
        () => ht.zeros([100]).topK(100),
        () => new ht.Pointer(2000),
      ];
      const codes = mistakes.map((mistake) => {
        try {
          return ht.scope(mistake);
        } catch (error) {
          return error.code ?? String(error);
        }
      });
      return { codes, live: ht.memory().totalCount };
    });
    expect(outcome).toEqual({ codes: ['SHAPE', 'INDEX', 'OUT_OF_MEMORY', 'OUT_OF_MEMORY'], live: 0 });
  });
});
