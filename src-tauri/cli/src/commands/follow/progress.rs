//! Shows on stderr how a run is doing: a live line on a terminal, and elsewhere a line for each
//! new status.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use taskwatch_api::RunSummary;

use crate::commands::terminal::escape::harmless;
use crate::commands::terminal::output::note;
use crate::commands::terminal::text::now;
use crate::commands::words;

const SPINNER: &str = "{spinner} {elapsed:>3}  {prefix}  {wide_msg}";
const BAR: &str = "{spinner} {elapsed:>3}  {bar:24} {percent:>3}%  {wide_msg}";
const STEPS: u64 = 1000;
const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct ProgressDisplay {
    line: Option<ProgressBar>,
    last_status: Option<String>,
}

impl ProgressDisplay {
    pub fn show(&mut self, run: &RunSummary) {
        if stderr().is_terminal() && !console::is_dumb() {
            return self.draw(run);
        }
        let hold = run.hold.as_ref().map(|hold| format!("Held: {}", hold.message));
        let status = hold.or_else(|| run.status_message.clone());
        if status != self.last_status {
            status.as_deref().inspect(|status| note(status));
            self.last_status = status;
        }
    }

    /// Makes room for other text, until the next [`Self::show`].
    pub fn hide(&mut self) {
        self.line.take().inspect(ProgressBar::finish_and_clear);
    }

    fn draw(&mut self, run: &RunSummary) {
        let line = self.line.get_or_insert_with(|| {
            let line = ProgressBar::new(STEPS).with_elapsed(now().since(run.created_at).into());
            line.enable_steady_tick(TICK);
            line
        });
        let share = run.progress.as_ref().and_then(|progress| {
            progress.total.filter(|total| *total > 0.0).map(|total| progress.value / total)
        });
        let template = if share.is_some() { BAR } else { SPINNER };
        line.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        line.set_prefix(words::state(run));
        line.set_message(harmless(run.activity.as_deref().unwrap_or_default()));
        line.set_position((share.unwrap_or_default().min(1.0) * STEPS as f64) as u64);
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.hide();
    }
}
