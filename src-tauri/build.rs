//! Builds the UI and hands it to Tauri, so that `cargo build` alone makes the whole app.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const UI_SOURCES: [&str; 5] =
    ["src", "index.html", "package.json", "package-lock.json", "vite.config.ts"];

fn main() {
    if let Err(error) = build() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn build() -> Result {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);

    if env::var_os("CARGO_FEATURE_CUSTOM_PROTOCOL").is_some() {
        let dist = out.join("ui");
        build_ui(&root.join("ui"), &dist)?;
        embed(&dist)?;
    }

    // Tauri writes `gen/` into the working folder, and reads the manifest from there.
    fs::copy(root.join("Cargo.toml"), out.join("Cargo.toml"))?;
    env::set_current_dir(&out)?;
    let attributes = tauri_build::Attributes::new().config_path(root.join("tauri.conf.json"));
    Ok(tauri_build::try_build(attributes)?)
}

fn build_ui(ui: &Path, dist: &Path) -> Result {
    for source in UI_SOURCES {
        println!("cargo::rerun-if-changed={}", ui.join(source).display());
    }
    let modified = |file: &str| fs::metadata(ui.join(file)).and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        run(npm(ui).args(["ci", "--no-audit", "--no-fund"]))?;
    }
    run(npm(ui).args(["run", "build", "--", "--emptyOutDir", "--outDir"]).arg(dist))
}

/// Points `frontendDist` at the built UI, on top of what Tauri's own command line has set.
fn embed(dist: &Path) -> Result {
    let mut config: Value = match env::var("TAURI_CONFIG") {
        Ok(text) => serde_json::from_str(&text)?,
        Err(_) => json!({}),
    };
    config["build"]["frontendDist"] = json!(dist);
    println!("cargo::rustc-env=TAURI_CONFIG={config}");
    Ok(())
}

fn npm(folder: &Path) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // Cargo reads this script's stdout for instructions.
    npm.current_dir(folder).stdout(std::io::stderr());
    npm
}

fn run(command: &mut Command) -> Result {
    let status = command
        .status()
        .map_err(|cause| format!("Building the UI needs Node.js and npm on the PATH: {cause}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed: {status}").into()) }
}
