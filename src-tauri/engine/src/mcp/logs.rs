//! Passes log lines on, and thins a flood of them down to its newest.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{ServerNotice, Session};
use crate::model::{LogLine, LogSource, Notice, RunId};

/// How many lines can come at once and all be kept, and how many a second for ever.
const BURST: f64 = 5000.0;
const PER_SECOND: f64 = 100.0;
/// Of a flood, this many of the newest lines are passed on after each pause.
const NEWEST: usize = 20;
const PAUSE: Duration = Duration::from_secs(1);

/// For the lines of one run, or those of the server as a whole.
pub struct Gate {
    allowance: f64,
    counted_at: Instant,
    held: VecDeque<LogLine>,
    dropped: u64,
}

impl Default for Gate {
    fn default() -> Self {
        Self { allowance: BURST, counted_at: Instant::now(), held: VecDeque::new(), dropped: 0 }
    }
}

impl Gate {
    fn is_open(&mut self) -> bool {
        let passed = std::mem::replace(&mut self.counted_at, Instant::now()).elapsed();
        self.allowance = BURST.min(self.allowance + passed.as_secs_f64() * PER_SECOND);
        let is_open = self.allowance >= 1.0 && self.held.is_empty();
        self.allowance -= f64::from(u8::from(is_open));
        is_open
    }
}

impl Session {
    pub(super) fn log(self: &Arc<Self>, run: Option<RunId>, line: LogLine) {
        let mut gates = self.log_gates.lock();
        let run = run.filter(|run| self.routes.lock().knows(run));
        let gate = gates.entry(run.clone()).or_default();
        if gate.is_open() {
            return self.pass_on(run.as_ref(), line);
        }
        gate.held.push_back(line);
        if gate.held.len() > NEWEST {
            gate.held.pop_front();
            gate.dropped += 1;
        } else if gate.held.len() == 1 {
            let session = Arc::downgrade(self);
            tokio::spawn(async move {
                tokio::time::sleep(PAUSE).await;
                session.upgrade().inspect(|session| session.flush_log(&run));
            });
        }
    }

    /// Passes on what a flood has held back.
    pub(super) fn flush_log(&self, run: &Option<RunId>) {
        let mut gates = self.log_gates.lock();
        let Some(gate) = gates.get_mut(run) else { return };
        let dropped = std::mem::take(&mut gate.dropped);
        let note = format!("{dropped} lines of a flood were left out here.");
        let note = (dropped > 0).then(|| LogLine::plain(LogSource::Taskwatch, note));
        note.into_iter()
            .chain(gate.held.drain(..))
            .for_each(|line| self.pass_on(run.as_ref(), line));
    }

    fn pass_on(&self, run: Option<&RunId>, line: LogLine) {
        let tidy = |text: String| self.line(&text);
        let LogLine { source, level, logger, text } = line;
        let line =
            LogLine { source, level: level.map(tidy), logger: logger.map(tidy), text: tidy(text) };
        match run {
            Some(run) => self.listener.run(run, Notice::Log(line)),
            None => self.listener.server(ServerNotice::Log(line)),
        }
    }
}
