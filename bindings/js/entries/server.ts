// `halftensor`, in a server that a bundler builds.
import * as filesystem from '../io/filesystem.node.js';
import { host } from '../loader/host.server.node.js';
import { offerHost, useFilesystem } from './library.js';

offerHost(host);
useFilesystem(filesystem);

export * from '../index.js';
