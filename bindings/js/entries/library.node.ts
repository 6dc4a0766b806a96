// library.ts, as Node loads it. The build gives it the classes of globals.node.ts.
import { configureTextEncoding } from '@bufbuild/protobuf/wire';

// Left to itself, that library looks for the two classes on the global object, where the build does not reach.
configureTextEncoding({
  encodeUtf8: (text) => new TextEncoder().encode(text),
  decodeUtf8: (bytes, fatal) => new TextDecoder('utf-8', { fatal, ignoreBOM: true }).decode(bytes),
  checkUtf8: (text) => !/\p{Cs}/u.test(text),
});

export * from './library.js';
