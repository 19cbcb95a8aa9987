//! Builds the UI and hands it to Tauri, so that `cargo build` alone makes the whole app.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tauri_build::{AppManifest, Attributes};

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
    let config = root.join("tauri.conf.json");
    let attributes = Attributes::new().app_manifest(app_manifest(&config)?).config_path(config);
    Ok(tauri_build::try_build(attributes)?)
}

/// Without a manifest, Tauri lets any local page call any of the app's commands. This one declares
/// those that the window's capability allows.
fn app_manifest(config: &Path) -> Result<AppManifest> {
    let config: Value = serde_json::from_slice(&fs::read(config)?)?;
    let permissions = config["app"]["security"]["capabilities"][0]["permissions"].as_array();
    let commands = permissions.into_iter().flatten().filter_map(|permission| {
        Some(&*permission.as_str()?.strip_prefix("allow-")?.replace('-', "_").leak())
    });
    // By default Tauri has cargo watch a folder that the package lacks, which builds it every time.
    let manifest = AppManifest::new().permissions_path_pattern("permissions/*.toml");
    Ok(manifest.commands(commands.collect::<Vec<_>>().leak()))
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
    // In a list, since Tauri takes a lone `C:\…` for a URL and then embeds nothing.
    config["build"]["frontendDist"] = json!([dist]);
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
