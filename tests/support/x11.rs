//! Uses a desktop from outside the page, through X11: native dialogs, windows, input and pictures.

use std::fs;
use std::path::Path;

use taskwatch_testkit::{eventually, eventually_blocking};

use super::Desktop;

impl Desktop {
    /// Waits for the native folder dialog and chooses `path` in it.
    ///
    /// The dialog needs a start folder: GTK's "Recent" view takes no typed path.
    pub async fn pick_folder(&self, path: &Path) {
        self.answer_file_dialog(path, "alt+o").await;
    }

    /// Waits for the native open dialog and chooses `path` in it.
    pub async fn pick_file(&self, path: &Path) {
        self.answer_file_dialog(path, "alt+o").await;
    }

    /// Waits for the native save dialog and saves as `path`, which must be new.
    pub async fn save_as(&self, path: &Path) {
        self.answer_file_dialog(path, "alt+s").await;
    }

    async fn answer_file_dialog(&self, path: &Path, mnemonic: &str) {
        let dialog = eventually("the file dialog", async || self.file_dialog()).await;
        let path = path.to_str().expect("a test's path is UTF-8");
        eventually("the file dialog to take the focus", async || {
            self.xdotool(&["windowactivate", &dialog])?;
            self.xdotool(&["getwindowfocus"]).filter(|focused| *focused == dialog)
        })
        .await;
        self.xdotool(&["key", "ctrl+l", "ctrl+a"]);
        self.xdotool(&["type", "--", path]);
        eventually("the file dialog to close", async || {
            // Left shuts the list of completions, and the mnemonic presses the button once GTK
            // has enabled it. Unlike Return, a press too many sets nothing off in the app's window.
            self.xdotool(&["key", "Left", mnemonic]);
            self.file_dialog().is_none()
        })
        .await;
    }

    /// The id of the app's window, unless it is minimized or not open yet. Several get a line each.
    pub fn window(&self) -> Option<String> {
        let name = r"^(\([0-9]+\) )?Taskwatch$";
        let named = self.xdotool(&["search", "--onlyvisible", "--name", name])?;
        // A tooltip has the program's name too.
        let is_main = |id: &&str| {
            let kind = self.run("xprop", &["-id", id, "_NET_WM_WINDOW_TYPE"]);
            kind.is_some_and(|kind| !kind.contains("TOOLTIP"))
        };
        let ids: Vec<_> = named.lines().filter(is_main).collect();
        (!ids.is_empty()).then(|| ids.join("\n"))
    }

    /// A search fails when any window closes during it, so this tries until one succeeds.
    pub fn open_window(&self) -> String {
        eventually_blocking("the window", || self.window())
    }

    /// Runs an xdotool command on the app's window, such as `windowsize`, and gives its output.
    pub fn on_window(&self, command: &str, args: &[&str]) -> String {
        eventually_blocking(&format!("the window to take {command}"), || {
            self.xdotool(&[&[command, &self.window()?], args].concat())
        })
    }

    /// Real input through the X server, such as `["key", "ctrl+k"]`.
    pub fn input(&self, args: &[&str]) {
        self.xdotool(args).expect("xdotool takes the input");
    }

    /// How light a window is as a whole, from 0 to 1. `root` is the screen.
    pub fn lightness(&self, window: &str) -> Option<f64> {
        let mut import = self.command("import");
        import.args(["-silent", "-window", window, "-depth", "8", "rgb:-"]);
        let bytes = import.output().expect("import runs").stdout;
        // A step that is no multiple of three takes in every channel.
        let samples: Vec<_> = bytes.iter().step_by(100).map(|it| f64::from(*it) / 255.0).collect();
        (!samples.is_empty()).then(|| samples.iter().sum::<f64>() / samples.len() as f64)
    }

    /// Captures the whole screen as a PNG file.
    pub fn screenshot(&self, path: impl AsRef<Path>) {
        let path = std::path::absolute(path).expect("a path for the screenshot");
        assert!(self.capture("root", &path), "no screenshot at {}", path.display());
    }

    /// Shows a failed test's last screen, under the test's name in the build folder.
    pub(super) fn screenshot_failure(&self) {
        let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("failures/{test}.png"));
        if self.capture("root", &path) {
            eprintln!("--- the screen when the test failed: {}", path.display());
        }
    }

    pub(super) fn capture(&self, window: &str, path: &Path) -> bool {
        let _ = path.parent().map(fs::create_dir_all);
        let mut import = self.command("import");
        import.args(["-silent", "-window", window]).arg(format!("png:{}", path.display()));
        import.status().is_ok_and(|status| status.success())
    }

    pub fn file_dialog(&self) -> Option<String> {
        let windows = self.xdotool(&["search", "--onlyvisible", "--class", "."])?;
        windows.lines().map(str::to_owned).find(|id| {
            let role = self.run("xprop", &["-id", id, "WM_WINDOW_ROLE"]);
            role.is_some_and(|role| role.contains("GtkFileChooserDialog"))
        })
    }

    /// What it printed, if it succeeded.
    pub fn xdotool(&self, args: &[&str]) -> Option<String> {
        self.run("xdotool", args)
    }

    /// What a program printed, if it succeeded.
    fn run(&self, program: &str, args: &[&str]) -> Option<String> {
        let output = self.command(program).args(args).output().expect("the program runs");
        let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        output.status.success().then_some(printed)
    }
}
