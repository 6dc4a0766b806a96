const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' });

// A line break before a lower-case letter is taken for word wrap; any other ends a passage.
const WRAPPED_LINE = /(?<=[^\s.!?])[ \t]*\r?\n[ \t]*(?=\p{Ll})/gu;
// Lines this short were not wrapped, but are the items of a list.
const SHORTEST_WRAPPED_LINE = 50;

/**
 * Cuts a text into the pieces that a search returns: sentences, and lines that stand alone.
 * @param {string} text
 */
export function splitPassages(text) {
  const unwrapped = text.replace(WRAPPED_LINE, (lineBreak, offset) =>
    offset - text.lastIndexOf('\n', offset - 1) > SHORTEST_WRAPPED_LINE ? ' ' : lineBreak,
  );
  // Line by line, because some engines copy the whole input for each segment.
  return unwrapped
    .split('\n')
    .flatMap((line) => Array.from(sentences.segment(line), ({ segment }) => segment.trim()))
    .filter((passage) => /[\p{L}\p{N}]/u.test(passage));
}
