//! Finds what `scripts/test` installs.

use std::env;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

/// The full path of a program on `PATH`.
pub fn program(name: &str) -> PathBuf {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .flat_map(|dir| [format!("{name}{EXE_SUFFIX}"), name.to_owned()].map(|it| dir.join(it)))
        .find(|path| path.is_file())
        .unwrap_or_else(|| missing(name))
}

/// The folder `tests/servers`.
pub fn servers_dir() -> PathBuf {
    // Cargo names the package under test at run time. A path that was compiled in would
    // go stale when a build folder is moved or shared.
    let package = env::var_os("CARGO_MANIFEST_DIR")
        .map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    package
        .ancestors()
        .map(|dir| dir.join("tests/servers"))
        .find(|dir| dir.is_dir())
        .expect("tests run inside the repository")
}

/// The Python that has the pinned servers.
pub fn python() -> PathBuf {
    installed(if cfg!(windows) { ".venv/Scripts/python.exe" } else { ".venv/bin/python" })
}

/// The full path of a file below `tests/servers`.
pub(crate) fn installed(relative: &str) -> PathBuf {
    let path = servers_dir().join(relative);
    if !path.exists() {
        missing(&text(&path));
    }
    path
}

pub(crate) fn text(path: &std::path::Path) -> String {
    path.to_str().expect("a test's path is UTF-8").to_owned()
}

fn missing(what: &str) -> ! {
    panic!("{what} is missing. Run scripts/test, which installs what the tests need.")
}
