import { splitPassages } from '../../examples/search/passages.js';

test.each([
  ['One here. And two!\r\n\r\n---\nThree?', ['One here.', 'And two!', 'Three?']],
  ['apples\npears\nplums', ['apples', 'pears', 'plums']],
  [
    'This line is long enough to have been wrapped by an editor, so\nit goes on. Next.',
    ['This line is long enough to have been wrapped by an editor, so it goes on.', 'Next.'],
  ],
  [' \n', []],
  ['Dr. Lee prefers trains. So do I.', ['Dr. Lee prefers trains.', 'So do I.']],
  ['We met Prof. J. R. Hall at St. Ives. It rained.', ['We met Prof. J. R. Hall at St. Ives.', 'It rained.']],
  ['Take fruit, e.g. Bramley apples. See Fig. 2.', ['Take fruit, e.g. Bramley apples.', 'See Fig. 2.']],
  ['1. Buy milk\n2. Walk the dog. Feed it.\n3.\n', ['1. Buy milk', '2. Walk the dog.', 'Feed it.']],
  [
    '  - 2.1. Boil it\niv. Serve it\nSteps: 1. Wash it.',
    ['- 2.1. Boil it', 'iv. Serve it', 'Steps: 1. Wash it.'],
  ],
  [
    'a. The first item is long enough to have been wrapped by an editor\nb. The second',
    ['a. The first item is long enough to have been wrapped by an editor', 'b. The second'],
  ],
  ['It was built in 1932. It is 3. Really?', ['It was built in 1932.', 'It is 3.', 'Really?']],
  ['2024\n42\nThe end', ['2024', 'The end']],
  ['One line\rand an old Mac ending', ['One line', 'and an old Mac ending']],
])('%j is split into passages', (text, passages) => {
  expect(splitPassages(text)).toEqual(passages);
});

test('a whole book on one line keeps each sentence, however long', () => {
  const passages = Array.from({ length: 20_000 }, (_, count) => `Dr. Lee counted to ${count}.`);
  passages[100] = `It went ${'on and '.repeat(2000)}on.`;
  expect(splitPassages(passages.join(' '))).toEqual(passages);
});
