import { setUpGenerate } from './parts/generate.js';
import { setUpInspect } from './parts/inspect.js';
import { setUpPrecision } from './parts/precision.js';
import { setUpSpeed } from './parts/speed.js';
import { setUpTextSearch } from './parts/text-search.js';
import { setUpVectorSearch } from './parts/vector-search.js';
import { refuseStrayDrops } from './ui/files.js';
import { watchEngine } from './ui/heap-gauge.js';
import { setUpNavigation } from './ui/navigation.js';

setUpNavigation();
refuseStrayDrops();
setUpInspect();
setUpTextSearch();
setUpVectorSearch();
setUpGenerate();
setUpPrecision();
setUpSpeed();
void watchEngine();
