//! One launch of the built binary, under WebKit's WebDriver.

use std::path::Path;

use anyhow::Context;
use fantoccini::{Client, ClientBuilder};
use nix::sys::signal::Signal;
use serde_json::{Map, json};
use taskwatch_testkit::{LONGEST_WAIT, Port, Process, eventually, eventually_blocking};

use super::Desktop;
use super::pid::Pid;

/// `scripts/check-install` names an installed one.
fn binary() -> String {
    std::env::var("TASKWATCH_BINARY").unwrap_or_else(|_| super::cli::BINARY.to_owned())
}

/// The running app. Dropping it kills it. Its ways to use the page are in `page.rs`.
pub struct App<'desktop> {
    pub client: Client,
    pid: Pid,
    pub desktop: &'desktop Desktop,
    driver: Process,
    _port: Port,
}

impl<'desktop> App<'desktop> {
    /// `host` is the host that is running already, if one is.
    pub(super) async fn launch(desktop: &'desktop Desktop, host: Option<Pid>) -> Self {
        let port = Port::reserve();
        let mut driver = Process::spawn(
            desktop
                .command("WebKitWebDriver")
                .args(["--host=127.0.0.1", &format!("--port={}", port.number())])
                .env("TAURI_WEBVIEW_AUTOMATION", "true"),
        );
        driver.wait_until_listening(&port).await;

        let browser = json!({ "binary": binary(), "args": [] });
        let mut builder = ClientBuilder::native();
        builder.capabilities(Map::from_iter([("webkitgtk:browserOptions".to_owned(), browser)]));
        let url = format!("http://127.0.0.1:{}", port.number());
        let client = tokio::time::timeout(LONGEST_WAIT, builder.connect(&url))
            .await
            .expect("the app opens its window in time")
            .expect("the app opens its window");
        // The session ends with its processes, not by a request that may find them gone.
        client.persist().await.expect("the session is open");

        let host_program = Path::new(&binary()).with_file_name("taskwatch-host");
        let pid = host
            .into_iter()
            .chain(Pid::descendants_of(driver.id()))
            .find(|process| process.runs(&host_program))
            .expect("the driver has started the app");
        Self { client, pid, desktop, driver, _port: port }
    }

    pub fn pid(&self) -> u32 {
        self.pid.id
    }

    /// Goes on in the window that the same host opened after its first was closed.
    pub async fn turn_to_reopened_window(&self) {
        eventually("a window with the page", async || -> anyhow::Result<()> {
            let window = self.client.windows().await?.pop();
            self.client.switch_to_window(window.context("there is none")?).await?;
            anyhow::ensure!(self.client.title().await? == "Taskwatch", "it is still loading");
            Ok(())
        })
        .await;
    }

    /// What the app has written to stdout and stderr.
    pub fn output(&self) -> String {
        self.driver.output()
    }

    /// Captures the window as a PNG file. WebDriver's own screenshot sometimes never returns.
    pub async fn screenshot(&self, path: impl AsRef<Path>) {
        // A frame reaches the display while the ones after it are being prepared.
        let painted = "return (async () => {
            for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
        })()";
        self.client.execute(painted, vec![]).await.expect("the page is painted");
        let path = path.as_ref();
        let window = eventually("the window", async || self.desktop.window()).await;
        assert!(self.desktop.capture(&window, path), "no screenshot at {}", path.display());
    }

    /// Kills the app's own process, as a crash would, and waits until it has gone.
    /// The servers that it started get no signal.
    pub fn sigkill(self) {
        assert!(self.pid.is_running(), "the app had already ended");
        self.desktop.end_with_test(Pid::descendants_of(self.pid.id));
        self.pid.signal(Signal::SIGKILL);
        eventually_blocking("the app to die", || !self.pid.is_running());
    }
}

impl Drop for App<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.desktop.screenshot_failure();
        }
        self.desktop.end_with_test(Pid::descendants_of(self.driver.id()));
    }
}
