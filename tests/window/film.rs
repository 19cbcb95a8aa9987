//! Films a test, with captions, when `scripts/screenshots` asks for that.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use crate::support::Desktop;

/// In hundredths of a second, as a GIF counts.
const FRAME: u64 = 40;

pub struct Film<'desktop> {
    desktop: &'desktop Desktop,
    file: Option<PathBuf>,
    frames: TempDir,
    /// For ImageMagick: each frame, after its caption.
    reel: Vec<String>,
}

impl<'desktop> Film<'desktop> {
    pub fn of(desktop: &'desktop Desktop, name: &str) -> Self {
        let file = env::var_os("TASKWATCH_SCREENSHOTS").map(|it| PathBuf::from(it).join(name));
        Self { desktop, file, frames: TempDir::new().unwrap(), reel: Vec::new() }
    }

    pub async fn scene(&mut self, seconds: u64, caption: &str) {
        if self.file.is_none() {
            return;
        }
        let mut ticks = tokio::time::interval(Duration::from_millis(FRAME * 10));
        for _ in 0..seconds * 100 / FRAME {
            ticks.tick().await;
            let frame = self.frames.path().join(format!("{}.png", self.reel.len()));
            self.desktop.screenshot(&frame);
            let frame = frame.display().to_string();
            let captioned = ["(", &frame, "-splice", "0x56", "-annotate", "+0+14", caption, ")"];
            self.reel.extend(captioned.map(str::to_owned));
        }
    }

    pub fn finish(self) {
        let Some(file) = self.file else { return };
        let mut convert = self.desktop.command("convert");
        convert
            .args(["-delay", &FRAME.to_string(), "-loop", "0", "-gravity", "south"])
            .args(["-background", "#14161f", "-fill", "white", "-font", "DejaVu-Sans"])
            .args(["-pointsize", "22"])
            .args(self.reel)
            .args(["+dither", "-layers", "OptimizePlus"]);
        assert!(convert.arg(file).status().unwrap().success());
    }
}
