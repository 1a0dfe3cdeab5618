// On Linux, the C library gives freed memory back to the system, so each large tensor is fetched again page by page.
// Once it has freed one block of this size, it keeps up to twice as much, and a loop without an arena is up to three
// times as quick. The block is never written to, so it costs no memory.
new ArrayBuffer(31 * 2 ** 20);
