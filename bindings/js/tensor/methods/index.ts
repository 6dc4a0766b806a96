// Each family of methods is a class in a file of its own, which adds itself to Tensor.
import './layout.js';
import './read.js';
import './print.js';
import './convert.js';
import './views.js';
import './write.js';
import './assemble.js';
import './binary.js';
import './unary.js';
import './reduce.js';
import './order.js';
import './products.js';
import './neural.js';
import './check.js';
