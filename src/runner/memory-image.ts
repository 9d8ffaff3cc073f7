// A copy of QuickJS's whole memory. Putting it back leaves nothing of a program, in a tenth of the time that
// freeing a runtime and building the next one takes.
import type { QuickJSContext } from "quickjs-emscripten-core";

const PAGE_BYTES = 64 * 1024;
/**
 * The memory holds C's static data (89 kB in this build), then 5 MB of stack, then the heap. The stack holds nothing
 * between calls, and writing it would push everything else out of the processor's cache.
 */
const STATIC_BYTES = 4 * PAGE_BYTES;
/** A little below the start of the heap. */
const STACK_END = 5 * 1024 * 1024;
/** More than a new runtime has allocated in all, so that no freed block can hold it. */
const PROBE_BYTES = 256 * 1024;

/**
 * Gives the function that puts the memory back as it is now. Call both while no guest code is running.
 * Handles made before the copy stay valid. Later ones must be dropped without being disposed.
 */
export function keepImage(context: QuickJSContext): () => void {
  const used = usedMemory(context);
  const [statics, heap] = [used.slice(0, STATIC_BYTES), used.slice(STACK_END)];
  return () => {
    used.set(statics);
    used.set(heap, STACK_END);
  };
}

/** Up to the top of the heap, which is where a large block goes. The allocator assumes nothing of what lies above. */
function usedMemory(context: QuickJSContext): Uint8Array {
  const top = context.newArrayBuffer(new ArrayBuffer(PROBE_BYTES)).consume((probe) => {
    return context.getArrayBuffer(probe).consume(({ value }) => ({ buffer: value.buffer, at: value.byteOffset }));
  });
  return new Uint8Array(top.buffer, 0, Math.ceil(top.at / PAGE_BYTES) * PAGE_BYTES);
}
