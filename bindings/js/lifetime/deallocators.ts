// Users' functions that run when storage is freed.
import * as native from '../core/native.generated.js';

/** By the address of watched storage. */
const deallocators = new Map<number, () => void>();

/** Runs the function that it replaces, so that each one runs exactly once. */
export function setDeallocator(address: number, deallocator: () => void): void {
  const replaced = deallocators.get(address);
  deallocators.set(address, deallocator);
  replaced?.();
}

/** Call it after anything that may have freed watched storage, before the next allocation. */
export function runDeallocator(): void {
  if (deallocators.size === 0) return;
  const address = native.takeFreedAddress('dispose');
  const deallocator = deallocators.get(address);
  deallocators.delete(address);
  deallocator?.();
}
