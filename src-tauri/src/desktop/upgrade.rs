//! Tells someone who launched Taskwatch that its database is being upgraded. Tauri cannot start
//! before the engine has, so this does without it. Needs the main thread and a display.

use taskwatch_socket::upgrade::Progress;

const TITLE: &str = "Upgrading the database";

/// A small window with a bar, from the first [`Self::show`] until it is dropped.
#[cfg(target_os = "linux")]
#[derive(Default)]
pub struct UpgradeNotice(Option<(gtk::Window, gtk::ProgressBar)>);

#[cfg(target_os = "linux")]
mod with_gtk {
    use gtk::prelude::*;

    use super::{Progress, TITLE, UpgradeNotice};

    impl UpgradeNotice {
        pub fn show(&mut self, progress: Progress) {
            let (_, bar) = self.0.get_or_insert_with(open);
            bar.set_fraction(progress.percent() as f64 / 100.0);
            bar.set_text(Some(&format!("{}% of {} runs", progress.percent(), progress.total)));
            draw();
        }
    }

    impl Drop for UpgradeNotice {
        fn drop(&mut self) {
            if let Some((window, _)) = self.0.take() {
                window.close();
                draw();
            }
        }
    }

    fn open() -> (gtk::Window, gtk::ProgressBar) {
        let bar = gtk::ProgressBar::builder().show_text(true).build();
        let text = "Taskwatch is upgrading its database, and opens when that is done.";
        let column = gtk::Box::new(gtk::Orientation::Vertical, 16);
        column.add(&gtk::Label::new(Some(text)));
        column.add(&bar);
        let window = gtk::Window::builder().title(TITLE).border_width(24).child(&column);
        let window = window.resizable(false).deletable(false);
        let window = window.window_position(gtk::WindowPosition::Center).build();
        window.show_all();
        (window, bar)
    }

    /// No event loop runs yet.
    fn draw() {
        while gtk::events_pending() {
            gtk::main_iteration_do(false);
        }
    }
}

/// One notification, at the first [`Self::show`].
#[cfg(not(target_os = "linux"))]
#[derive(Default)]
pub struct UpgradeNotice {
    is_shown: bool,
}

#[cfg(not(target_os = "linux"))]
impl UpgradeNotice {
    pub fn show(&mut self, progress: Progress) {
        if std::mem::replace(&mut self.is_shown, true) {
            return;
        }
        let body = format!("Taskwatch opens once its {} runs are upgraded.", progress.total);
        super::notifications::native::show(TITLE, &body);
    }
}
