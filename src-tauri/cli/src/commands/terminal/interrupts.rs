//! Ctrl-C as something to wait for.

use taskwatch_api::{Error, Result};

/// Counts presses of Ctrl-C, which from now on do not end the process.
pub struct Interrupts {
    #[cfg(unix)]
    presses: tokio::signal::unix::Signal,
    #[cfg(windows)]
    presses: tokio::signal::windows::CtrlC,
    count: u32,
}

impl Interrupts {
    pub fn catch() -> Result<Self> {
        #[cfg(unix)]
        let presses = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
        #[cfg(windows)]
        let presses = tokio::signal::windows::ctrl_c();
        Ok(Self { presses: presses.map_err(|cause| Error::internal(&cause))?, count: 0 })
    }

    /// Returns once Ctrl-C has been pressed `count` times in all.
    pub async fn until_pressed(&mut self, count: u32) {
        while self.count < count {
            self.presses.recv().await;
            self.count += 1;
        }
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }
}
