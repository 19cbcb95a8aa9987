//! The `taskwatch` program. It belongs to the root package, so that one install brings both programs.

fn main() -> std::process::ExitCode {
    taskwatch_cli::main()
}
