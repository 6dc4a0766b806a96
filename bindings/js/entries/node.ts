// `halftensor`, in Node.
import * as filesystem from '../io/filesystem.node.js';
import { host } from '../loader/host.node.js';
import { offerHost, useFilesystem } from './library.js';

offerHost(host);
useFilesystem(filesystem);

export * from '../index.js';
