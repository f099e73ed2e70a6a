//! Tunes the system's allocator for passes.

use std::sync::Once;

/// glibc gives memory back to the system once twice its largest freed block lies unused, so each batch
/// would fault in all its pages anew. A large block that is never touched raises that bar.
pub(super) fn keep_freed_memory() {
    /// It disregards a block of over 32 MiB.
    const BLOCK_BYTES: usize = 31 << 20;
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let mut block = Vec::<u8>::new();
        _ = block.try_reserve_exact(BLOCK_BYTES);
        std::hint::black_box(&block);
    });
}
