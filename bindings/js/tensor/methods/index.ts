// Each family of methods is a class in a file of its own. This puts them all on Tensor.
import { HandOffMethods } from '../../interop/methods.js';
import { PointerMethods } from '../../tensorflow/methods.js';
import { Tensor } from '../tensor.js';
import { AssembleMethods } from './assemble.js';
import { BinaryMethods } from './binary.js';
import { CheckMethods } from './check.js';
import { ConvertMethods } from './convert.js';
import { NeuralMethods } from './neural.js';
import { OrderMethods } from './order.js';
import { PrintMethods } from './print.js';
import { ProductMethods } from './products.js';
import { ReadMethods } from './read.js';
import { ReduceMethods } from './reduce.js';
import { UnaryMethods } from './unary.js';
import { ViewMethods } from './views.js';
import { WriteMethods } from './write.js';

/** The methods of `Tensor`, by family. */
export interface TensorMethods
  extends
    ReadMethods,
    PrintMethods,
    ConvertMethods,
    ViewMethods,
    WriteMethods,
    AssembleMethods,
    BinaryMethods,
    UnaryMethods,
    ReduceMethods,
    OrderMethods,
    ProductMethods,
    NeuralMethods,
    CheckMethods,
    HandOffMethods,
    PointerMethods {}

const FAMILIES = [
  ReadMethods,
  PrintMethods,
  ConvertMethods,
  ViewMethods,
  WriteMethods,
  AssembleMethods,
  BinaryMethods,
  UnaryMethods,
  ReduceMethods,
  OrderMethods,
  ProductMethods,
  NeuralMethods,
  CheckMethods,
  HandOffMethods,
  PointerMethods,
];

for (const { prototype } of FAMILIES) {
  const members: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(prototype);
  Reflect.deleteProperty(members, 'constructor');
  Object.defineProperties(Tensor.prototype, members);
}
