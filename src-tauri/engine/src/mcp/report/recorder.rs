//! Records a run's frames: masked, cut to a readable size, and without the endless ones.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::masker::Masker;
use super::sink::ReportSink;
use crate::mcp::link::reply_id;
use crate::mcp::routes::Routes;
use crate::model::{Direction, Frame, FrameKind, Json, RunId, text_at};

const POLL: &str = "tasks/get";
/// Frames that can come without end. After this many, one is recorded every so often.
const ROUTINE_RECORDED: u32 = 200;
const ROUTINE_SPACING: Duration = Duration::from_secs(10);
const ROUTINE: [&str; 5] = [
    "notifications/progress",
    "notifications/message",
    "notifications/tasks",
    "notifications/tasks/status",
    "subscriptions/listen",
];
const MOST_AWAITED: usize = 16;
const LARGEST_BODY: usize = 32 << 10;
const LONGEST_STRING: usize = 8 << 10;
/// Of a longer string only this much is masked, unless it is mostly secrets. A secret that this cut
/// divides then lies far behind what is shown.
const MOST_MASKED: usize = 1 << 20;

pub struct FrameRecorder {
    routes: Arc<Routes>,
    masker: Arc<Masker>,
    sink: Arc<dyn ReportSink>,
    runs: Mutex<HashMap<RunId, RunFrames>>,
}

/// What is remembered of one run's frames.
#[derive(Default)]
struct RunFrames {
    awaited: VecDeque<Awaited>,
    /// What the task's last poll said: its status and questions, and its message.
    polled: (Value, Value),
    routine: u32,
    last_routine: Option<Instant>,
    skipped: u32,
}

/// A request of either side.
struct Awaited {
    direction: Direction,
    id: String,
    method: String,
    /// `None` if an earlier host sent it.
    at: Option<Instant>,
    /// A poll is recorded only once its reply turns out to be news.
    held: Option<Value>,
}

impl FrameRecorder {
    pub fn new(routes: Arc<Routes>, masker: Arc<Masker>, sink: Arc<dyn ReportSink>) -> Self {
        Self { routes, masker, sink, runs: Mutex::default() }
    }

    /// Counts frames that were left out before they got here.
    pub fn count_skipped(&self, run: &RunId, count: u32) {
        if let Some(frames) = self.runs.lock().get_mut(run) {
            frames.skipped = frames.skipped.saturating_add(count);
        }
    }

    /// For a request that an earlier host sent, so that its reply is recorded under its method.
    pub fn expect_reply(&self, run: &RunId, id: i64, method: &str) {
        let (direction, id, method) = (Direction::Sent, id.to_string(), method.to_owned());
        if let Some(frames) = self.frames_of(&mut self.runs.lock(), run) {
            frames.awaited.push_back(Awaited { direction, id, method, at: None, held: None });
        }
    }

    pub fn release(&self, run: &RunId) {
        self.runs.lock().remove(run);
    }

    pub fn record(&self, run: &RunId, direction: Direction, body: &Value) {
        let (mut runs, mut spare) = (self.runs.lock(), RunFrames::default());
        let frames = self.frames_of(&mut runs, run).unwrap_or(&mut spare);
        let request = frames.request_of(direction, body);
        let method = text_at(body, "method").or_else(|| Some(request.as_ref()?.method.clone()));
        let held = request.as_ref().and_then(|request| request.held.as_ref());
        if !frames.admits(direction, body, method.as_deref(), held.is_some()) {
            return;
        }
        let (skipped, latency) = (
            std::mem::take(&mut frames.skipped),
            request.as_ref().and_then(|it| Some(it.at?.elapsed())),
        );
        drop(runs);

        let record = |direction, body, age: Duration, latency: Option<Duration>, skipped| {
            let mut copier = Copier { masker: &self.masker, room: LARGEST_BODY, shortened: false };
            let copy = Json::of(&copier.copy(body));
            let frame = Frame {
                direction,
                kind: kind_of(body),
                method: method.as_deref().map(|method| self.masker.text(method)),
                latency: latency.map(Into::into),
                body: copy,
                shortened: copier.shortened,
                skipped,
            };
            self.sink.frame(run, age.into(), frame);
        };
        if let Some(poll) = held {
            record(Direction::Sent, poll, latency.unwrap_or_default(), None, skipped);
        }
        record(direction, body, Duration::ZERO, latency, if held.is_some() { 0 } else { skipped });
    }

    /// A frame that trails a released run must not bring its entry back, so the routes are asked
    /// under the lock.
    fn frames_of<'a>(
        &self,
        runs: &'a mut HashMap<RunId, RunFrames>,
        run: &RunId,
    ) -> Option<&'a mut RunFrames> {
        self.routes.knows(run).then(|| runs.entry(run.clone()).or_default())
    }
}

impl RunFrames {
    /// Takes the request that a reply is for.
    fn request_of(&mut self, direction: Direction, body: &Value) -> Option<Awaited> {
        let id = reply_id(body).map(id_text)?;
        let at = self.awaited.iter().position(|it| it.direction != direction && it.id == id)?;
        self.awaited.remove(at)
    }

    fn admits(
        &mut self,
        direction: Direction,
        body: &Value,
        method: Option<&str>,
        ends_poll: bool,
    ) -> bool {
        let method = method.unwrap_or_default();
        if kind_of(body) == FrameKind::Request {
            let held = (direction == Direction::Sent && method == POLL).then(|| body.clone());
            let is_held = held.is_some();
            let (id, method) = (id_text(&body["id"]), method.to_owned());
            self.awaited.push_back(Awaited {
                direction,
                id,
                method,
                at: Some(Instant::now()),
                held,
            });
            if self.awaited.len() > MOST_AWAITED {
                // Polls that got no reply would otherwise crowd out the call.
                let oldest = self.awaited.iter().position(|it| it.held.is_some());
                self.skipped += u32::from(oldest.is_some());
                self.awaited.remove(oldest.unwrap_or(0));
            }
            if is_held {
                return false;
            }
        }
        let admitted = match ends_poll {
            true => self.poll_is_news(body),
            false => !ROUTINE.contains(&method) || self.has_room_for_routine(),
        };
        if !admitted {
            self.skipped = self.skipped.saturating_add(1 + u32::from(ends_poll));
        }
        admitted
    }

    fn poll_is_news(&mut self, reply: &Value) -> bool {
        let task = &reply["result"];
        let state = [&task["status"], &task["inputRequests"], &reply["error"]].map(Value::clone);
        let now = (state.into_iter().collect(), task["statusMessage"].clone());
        let before = std::mem::replace(&mut self.polled, now);
        before.0 != self.polled.0 || (before.1 != self.polled.1 && self.has_room_for_routine())
    }

    fn has_room_for_routine(&mut self) -> bool {
        let has_room = self.routine < ROUTINE_RECORDED
            || self.last_routine.is_none_or(|at| at.elapsed() >= ROUTINE_SPACING);
        if has_room {
            (self.routine, self.last_routine) =
                (self.routine.saturating_add(1), Some(Instant::now()));
        }
        has_room
    }
}

/// Some servers turn our number into a string.
fn id_text(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

fn kind_of(body: &Value) -> FrameKind {
    match (body.get("method"), body["id"].is_null()) {
        (Some(_), false) => FrameKind::Request,
        (Some(_), true) => FrameKind::Notification,
        (None, _) if body["error"].is_null() => FrameKind::Result,
        (None, _) => FrameKind::Error,
    }
}

/// Copies a frame for the record, masked and cut to size.
struct Copier<'a> {
    masker: &'a Masker,
    room: usize,
    shortened: bool,
}

impl Copier<'_> {
    fn copy(&mut self, value: &Value) -> Value {
        self.room = self.room.saturating_sub(8);
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => {
                items.iter().map_while(|item| self.has_room().then(|| self.copy(item))).collect()
            }
            Value::Object(fields) => {
                let field = |(name, field): (&String, &Value)| {
                    self.has_room().then(|| (self.text(name), self.copy(field)))
                };
                fields.iter().map_while(field).collect::<Map<_, _>>().into()
            }
            other => other.clone(),
        }
    }

    /// The text is masked first, since a cut through a secret would hide it from the mask.
    fn text(&mut self, whole: &str) -> String {
        let start = &whole[..whole.floor_char_boundary(MOST_MASKED)];
        let mut text = self.masker.text(start);
        if start.len() < whole.len() && text.len() < MOST_MASKED / 2 {
            text = self.masker.text(whole);
        }
        if text.len() > LONGEST_STRING {
            text.replace_range(text.floor_char_boundary(LONGEST_STRING).., "…");
            self.shortened = true;
        }
        self.room = self.room.saturating_sub(text.len());
        text
    }

    fn has_room(&mut self) -> bool {
        self.shortened |= self.room == 0;
        self.room > 0
    }
}
