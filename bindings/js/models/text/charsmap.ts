// SentencePiece's table of replacements, which the library ignores in favour of NFKC. The table is the length of a trie,
// the trie over UTF-8 as darts-clone's double array, and the replacements, each ended by a zero.

// A character with the marks that follow it. A control character takes none.
const CLUSTER =
  /\r\n|(?!\u200c|\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|[^][\p{Grapheme_Extend}\p{Mc}\p{Emoji_Modifier}\u200d\u0e33\u0eb3]*/gu;
// Python's `tokenizers` looks up a cluster of up to so many bytes as one, and a longer one by its characters.
const MAX_CLUSTER_BYTES = 5;

export function charsmapNormalizer(base64: string): (text: string) => string {
  const table = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const [trieBytes] = new Uint32Array(table.buffer, 0, 1);
  const units = new Uint32Array(table.buffer, 4, trieBytes / 4);
  const replacements = table.subarray(4 + trieBytes);
  const encoder = new TextEncoder();
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const key = new Uint8Array(MAX_CLUSTER_BYTES);
  const offsetOf = (unit: number) => (unit >>> 10) << ((unit & 0x200) >>> 6);

  /** The replacement of the shortest entry that starts the text. */
  function lookUp(text: string): string | undefined {
    const { read, written } = encoder.encodeInto(text, key);
    if (read < text.length) return undefined;
    let node = offsetOf(units[0]);
    for (let i = 0; i < written; i++) {
      node ^= key[i];
      const unit = units[node];
      if ((unit & 0x800000ff) !== key[i]) return undefined;
      node ^= offsetOf(unit);
      if (unit & 0x100) {
        const start = units[node] & 0x7fffffff;
        return decoder.decode(replacements.subarray(start, replacements.indexOf(0, start)));
      }
    }
    return undefined;
  }

  const byCharacter = (cluster: string) =>
    Array.from(cluster, (character) => lookUp(character) ?? character).join('');
  return (text) =>
    text.replace(
      CLUSTER,
      (cluster) => lookUp(cluster) ?? (cluster.length > 1 ? byCharacter(cluster) : cluster),
    );
}
