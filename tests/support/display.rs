//! A display with no screen behind it: Xvfb with a window manager, or Weston.

use nix::sys::signal::Signal;
use taskwatch_testkit::{Bus, Process, eventually, eventually_blocking};

use super::Pid;

#[derive(Clone, Copy)]
pub enum DisplayServer {
    X11,
    /// Only WebDriver reaches a window there. Nothing in `x11.rs` does.
    Wayland,
}

pub struct Display {
    kind: DisplayServer,
    name: String,
    window_manager: Option<Process>,
    server: Process,
}

impl Display {
    pub async fn start(bus: &Bus, kind: DisplayServer, size: (u32, u32)) -> Self {
        match kind {
            DisplayServer::X11 => Self::start_x11(bus, size).await,
            DisplayServer::Wayland => Self::start_wayland(bus, size).await,
        }
    }

    /// GTK is held to this display, so it cannot fall back to another.
    pub fn variables(&self) -> [(&str, &str); 2] {
        match self.kind {
            DisplayServer::X11 => [("DISPLAY", &self.name), ("GDK_BACKEND", "x11")],
            DisplayServer::Wayland => [("WAYLAND_DISPLAY", &self.name), ("GDK_BACKEND", "wayland")],
        }
    }

    async fn start_x11(bus: &Bus, (width, height): (u32, u32)) -> Self {
        let mut xvfb = bus.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Process::spawn(xvfb.args(["-screen", "0", &format!("{width}x{height}x24")]));
        let number = eventually("Xvfb to name its display", async || {
            server.assert_running();
            let output = server.output();
            output
                .split_inclusive('\n')
                .find_map(|line| line.strip_suffix('\n')?.parse::<u32>().ok())
        })
        .await;

        let name = format!(":{number}");
        let mut openbox = bus.command("openbox");
        let mut openbox =
            Process::spawn(openbox.env("DISPLAY", &name).args(["--startup", "echo managing"]));
        eventually("openbox to manage the display", async || {
            openbox.assert_running();
            openbox.output().contains("managing\n")
        })
        .await;
        Self { kind: DisplayServer::X11, name, window_manager: Some(openbox), server }
    }

    async fn start_wayland(bus: &Bus, (width, height): (u32, u32)) -> Self {
        let socket = bus.home().join(".run/wayland");
        let mut weston = bus.command("weston");
        weston.args(["--backend=headless-backend.so", "--use-pixman", "--no-config"]);
        weston.args(["--socket=wayland", "--idle-time=0"]);
        let mut server =
            Process::spawn(weston.args([format!("--width={width}"), format!("--height={height}")]));
        eventually("Weston's socket", async || {
            server.assert_running();
            socket.exists()
        })
        .await;
        Self { kind: DisplayServer::Wayland, name: "wayland".into(), window_manager: None, server }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.window_manager = None;
        // Only an X server that is asked to end removes its socket from /tmp.
        if let Some(server) = Pid::of(self.server.id()) {
            server.signal(Signal::SIGTERM);
            eventually_blocking("the display to end", || self.server.has_ended());
        }
    }
}
