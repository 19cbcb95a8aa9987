//! A keeper for the engine's tests, which cannot build `taskwatch`. It is not installed.

fn main() -> std::process::ExitCode {
    let folder = std::env::args_os().nth(1).expect("the host names the keeper's folder");
    taskwatch_keeper::main(folder.as_ref())
}
