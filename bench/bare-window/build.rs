//! Tauri's macro needs an `OUT_DIR`, which only a crate with a build script has.

fn main() {}
