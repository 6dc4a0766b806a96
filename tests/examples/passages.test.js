import { splitPassages } from '../../examples/search/passages.js';

test.each([
  ['One here. And two!\r\n\r\n---\nThree?', ['One here.', 'And two!', 'Three?']],
  ['apples\npears\nplums', ['apples', 'pears', 'plums']],
  [
    'This line is long enough to have been wrapped by an editor, so\nit goes on. Next.',
    ['This line is long enough to have been wrapped by an editor, so it goes on.', 'Next.'],
  ],
  [' \n', []],
])('%j is split into passages', (text, passages) => {
  expect(splitPassages(text)).toEqual(passages);
});
