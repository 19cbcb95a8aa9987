//! A display, bus and home folder for one test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use nix::sys::signal::Signal;
use taskwatch_testkit::{Bus, Keyring};

use super::App;
use super::display::{Display, DisplayServer};
use super::pid::Pid;

#[derive(Clone, Copy, Debug)]
pub enum Theme {
    Light,
    Dark,
}

pub struct DesktopOptions {
    pub keyring: Keyring,
    pub theme: Theme,
    pub display_server: DisplayServer,
    /// Width and height in pixels.
    pub screen: (u32, u32),
    /// More variables for the app, which inherits only `PATH` from the test.
    pub env: Vec<(String, String)>,
}

impl Default for DesktopOptions {
    fn default() -> Self {
        Self {
            keyring: Keyring::Unlocked,
            theme: Theme::Light,
            display_server: DisplayServer::X11,
            screen: (1440, 960),
            env: Vec::new(),
        }
    }
}

pub struct Desktop {
    options: DesktopOptions,
    /// What a killed app left running. It is left alone until the test ends, as after a crash.
    orphans: Mutex<Vec<Pid>>,
    display: Display,
    bus: Bus,
}

impl Desktop {
    pub async fn start() -> Self {
        Self::start_with(DesktopOptions::default()).await
    }

    pub async fn start_with(options: DesktopOptions) -> Self {
        let bus = Bus::start(options.keyring);
        let display = Display::start(&bus, options.display_server, options.screen).await;
        Self { options, orphans: Mutex::default(), display, bus }
    }

    /// Opens the app. Every launch on one desktop has the same data folder and keyring.
    pub async fn launch(&self) -> App<'_> {
        let app = self.launch_on_overview().await;
        app.show_all_runs().await;
        app
    }

    pub async fn launch_on_overview(&self) -> App<'_> {
        App::launch(self, None).await
    }

    /// Opens the window of a host that is running and has had none so far.
    pub async fn launch_into(&self, host: Pid) -> App<'_> {
        App::launch(self, Some(host)).await
    }

    /// The temporary home folder, which is also a place for a test's own files.
    pub fn home(&self) -> &Path {
        self.bus.home()
    }

    /// The app's `TASKWATCH_HOME`.
    pub fn data_dir(&self) -> PathBuf {
        self.home().join("taskwatch")
    }

    /// A command that runs on this desktop. `program` is a full path or a name on `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.bus.command(program);
        command.env("TASKWATCH_HOME", self.data_dir()).envs(self.variables());
        command
    }

    pub(super) fn bus(&self) -> &Bus {
        &self.bus
    }

    pub(super) fn variables(&self) -> Vec<(String, String)> {
        let theme = match self.options.theme {
            Theme::Light => "Adwaita",
            Theme::Dark => "Adwaita:dark",
        };
        let of_toolkit = [
            ("GTK_THEME", theme),
            ("GSETTINGS_BACKEND", "memory"),
            ("NO_AT_BRIDGE", "1"),
            // The display has no GPU, and emulating one makes every frame several times slower.
            ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
        ];
        let own = of_toolkit.into_iter().chain(self.display.variables());
        let own = own.map(|(name, value)| (name.to_owned(), value.to_owned()));
        own.chain(self.options.env.iter().cloned()).collect()
    }

    pub(super) fn end_with_test(&self, processes: Vec<Pid>) {
        self.orphans.lock().expect("no holder panics").extend(processes);
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for orphan in self.orphans.get_mut().into_iter().flatten() {
            orphan.signal(Signal::SIGKILL);
        }
    }
}
