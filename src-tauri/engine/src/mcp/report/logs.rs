//! Passes log lines on, and thins a flood of them down to its newest.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::masker::Masker;
use super::sink::{ReportSink, ServerNotice};
use crate::mcp::routes::Routes;
use crate::model::{LogLine, LogSource, Notice, RunId};

/// How many lines can come at once and all be kept, and how many a second for ever.
const BURST: f64 = 5000.0;
const PER_SECOND: f64 = 100.0;
/// Of a flood, this many of the newest lines are passed on after each pause.
const NEWEST: usize = 20;
const PAUSE: Duration = Duration::from_secs(1);

pub struct LogThrottle {
    routes: Arc<Routes>,
    masker: Arc<Masker>,
    sink: Arc<dyn ReportSink>,
    /// By run, and under `None` for the server as a whole. It is held while a line is passed on,
    /// which keeps the lines in order.
    limits: Mutex<HashMap<Option<RunId>, RateLimit>>,
}

struct RateLimit {
    allowance: f64,
    counted_at: Instant,
    /// While any line is held, later ones are held too.
    held: VecDeque<LogLine>,
    dropped: u64,
}

impl Default for RateLimit {
    fn default() -> Self {
        Self { allowance: BURST, counted_at: Instant::now(), held: VecDeque::new(), dropped: 0 }
    }
}

impl RateLimit {
    fn admits_line(&mut self) -> bool {
        let passed = std::mem::replace(&mut self.counted_at, Instant::now()).elapsed();
        self.allowance = BURST.min(self.allowance + passed.as_secs_f64() * PER_SECOND);
        let admits = self.allowance >= 1.0 && self.held.is_empty();
        self.allowance -= f64::from(u8::from(admits));
        admits
    }
}

impl LogThrottle {
    pub fn new(routes: Arc<Routes>, masker: Arc<Masker>, sink: Arc<dyn ReportSink>) -> Self {
        Self { routes, masker, sink, limits: Mutex::default() }
    }

    /// The line of a run that has been released goes to the server's log.
    pub fn add(self: &Arc<Self>, run: Option<RunId>, line: LogLine) {
        let mut limits = self.limits.lock();
        let run = run.filter(|run| self.routes.knows(run));
        let limit = limits.entry(run.clone()).or_default();
        if limit.admits_line() {
            return self.pass_on(run.as_ref(), line);
        }
        limit.held.push_back(line);
        if limit.held.len() > NEWEST {
            limit.held.pop_front();
            limit.dropped += 1;
        } else if limit.held.len() == 1 {
            let throttle = Arc::downgrade(self);
            tokio::spawn(async move {
                tokio::time::sleep(PAUSE).await;
                throttle.upgrade().inspect(|throttle| throttle.flush(&run));
            });
        }
    }

    /// Passes on what a flood has held back.
    pub fn flush(&self, run: &Option<RunId>) {
        let mut limits = self.limits.lock();
        let Some(limit) = limits.get_mut(run) else { return };
        let dropped = std::mem::take(&mut limit.dropped);
        let note = format!("{dropped} lines of a flood were left out here.");
        let note = (dropped > 0).then(|| LogLine::plain(LogSource::Taskwatch, note));
        note.into_iter()
            .chain(limit.held.drain(..))
            .for_each(|line| self.pass_on(run.as_ref(), line));
    }

    pub fn release(&self, run: &RunId) {
        let run = Some(run.clone());
        self.flush(&run);
        self.limits.lock().remove(&run);
    }

    fn pass_on(&self, run: Option<&RunId>, line: LogLine) {
        let tidy = |text: String| self.masker.line(&text);
        let LogLine { source, level, logger, text } = line;
        let line =
            LogLine { source, level: level.map(tidy), logger: logger.map(tidy), text: tidy(text) };
        match run {
            Some(run) => self.sink.run(run, Notice::Log(line)),
            None => self.sink.server(ServerNotice::Log(line)),
        }
    }
}
