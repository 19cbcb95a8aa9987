//! Gives the memory of large results back to the system. Only glibc needs to be asked.

#![cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "the standard library has no way to tune or trim the heap")
)]

/// Whenever glibc frees a large block, it raises the size from which it maps blocks apart, up to
/// 32 MiB. From then on each thread's arena keeps twice that. Setting the sizes turns this off.
pub fn map_large_blocks_apart() {
    // SAFETY: `mallopt` takes no pointer, and locks the heap while it sets a size.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        use nix::libc::{M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, mallopt};
        mallopt(M_MMAP_THRESHOLD, 2 << 20);
        mallopt(M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Gives back the free pages between blocks in use, which parsing a large result leaves behind.
pub fn trim() {
    // SAFETY: `malloc_trim` takes no pointer, and locks each arena while it works on it.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
