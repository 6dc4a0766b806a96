// Preloaded with --import, it turns every path into dist/ toward the build with ASan and UBSan.
import { registerHooks } from 'node:module';

const release = new URL('../../dist/', import.meta.url).href;
const sanitized = new URL('../../build/sanitized/dist/', import.meta.url).href;

registerHooks({
  resolve(specifier, context, nextResolve) {
    const resolved = nextResolve(specifier, context);
    return { ...resolved, url: resolved.url.replace(release, sanitized) };
  },
});
