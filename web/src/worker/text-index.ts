// The index of the visitor's passages. It only saves work, so the page goes on without one that it cannot keep.
import { TensorError } from 'halftensor';
import { VectorIndex } from 'halftensor/vectors';

const FOLDER = 'halftensor-demo-passages';

let opened: { index: VectorIndex; hasFolder: boolean } | undefined;

async function folder(create: boolean): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create });
}

/** Frees the index, and removes its folder. */
export async function removeIndex(): Promise<void> {
  opened?.index.dispose();
  opened = undefined;
  if (!(await folder(false).catch(() => undefined))) return;
  await (await navigator.storage.getDirectory()).removeEntry(FOLDER, { recursive: true });
}

export async function openIndex(dimensions: number): Promise<VectorIndex> {
  if (opened?.index.dimensions === dimensions) return opened.index;
  opened?.index.dispose();
  const options = { dimensions, storage: 'float16' } as const;
  const open = async () => VectorIndex.open(await folder(true), options);
  const stored = await open()
    .catch(async (error: unknown) => {
      // Another tab has it, or the browser gives no folder. Otherwise it is damaged, or another model's.
      if (!(error instanceof TensorError) || error.code === 'IO') throw error;
      await removeIndex();
      return open();
    })
    .catch(() => undefined);
  opened = { index: stored ?? new VectorIndex(options), hasFolder: Boolean(stored) };
  return opened.index;
}

/** Gives whether the vectors are now stored. */
export async function keepIndex(): Promise<boolean> {
  if (!opened?.hasFolder) return false;
  return opened.index.flush().then(
    () => true,
    () => false,
  );
}

export async function indexBytes(): Promise<number> {
  let total = 0;
  for await (const entry of (await folder(false).catch(() => undefined))?.values() ?? []) {
    // A flush may remove a file meanwhile.
    total += (await (entry as FileSystemFileHandle).getFile().catch(() => undefined))?.size ?? 0;
  }
  return total;
}
