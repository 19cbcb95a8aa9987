//! The numbered records that no host has acknowledged yet.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::protocol::{Ending, Kind, Record};

/// Thinning leaves this much of the newest stderr, and as much of the newest notifications.
pub const KEPT_OF_EACH: usize = 1 << 20;
/// Nothing is thinned below this size.
pub const THINNED_FROM: usize = 4 * KEPT_OF_EACH;
/// Replies and requests are never dropped. From this size on the server has to wait instead.
const LARGEST: usize = 256 << 20;
/// A server that floods a host is slowed to the host's pace.
const MOST_UNSENT: usize = 1 << 20;
/// What a record takes beside its body, so that empty lines count too.
const OVERHEAD: usize = 96;
const BATCH: usize = 512;

#[derive(Default)]
pub struct Backlog {
    /// In the order of their numbers.
    entries: VecDeque<Entry>,
    last: u64,
    last_vital: u64,
    size: usize,
    size_after_thinning: usize,
    /// The highest number that any host was sent.
    ever_sent: u64,
    host: Option<Delivery>,
    has_ended: bool,
}

struct Entry {
    record: Arc<Record>,
    /// Somebody waits for it, so it is never thinned.
    is_vital: bool,
}

struct Delivery {
    sent: u64,
    unsent_size: usize,
}

impl Backlog {
    /// Does nothing after the ending.
    pub fn push(&mut self, record: Record) {
        if self.has_ended {
            return;
        }
        self.last += 1;
        let at = chrono::Utc::now().timestamp_millis();
        let record = Record { number: self.last, at, ..record };
        let is_vital = match record.kind {
            Kind::STDOUT => may_have_id(&record.body),
            kind => kind == Kind::RECEIPT,
        };
        if is_vital {
            self.last_vital = self.last;
        }
        self.size += size_of(&record);
        if let Some(host) = &mut self.host {
            host.unsent_size += size_of(&record);
        }
        self.entries.push_back(Entry { record: record.into(), is_vital });
        if self.size > THINNED_FROM.max(self.size_after_thinning + self.size_after_thinning / 2) {
            self.thin();
        }
    }

    /// Only the first ending counts.
    pub fn end(&mut self, cause: impl Into<String>, is_own: bool) {
        self.push(Record::with_json(Kind::ENDED, &Ending { cause: cause.into(), is_own }));
        self.has_ended = true;
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn has_room(&self) -> bool {
        let is_host_ready = self.host.as_ref().is_none_or(|host| host.unsent_size < MOST_UNSENT);
        self.has_ended || (is_host_ready && self.size < LARGEST)
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn last_vital(&self) -> u64 {
        self.last_vital
    }

    pub fn has_vital(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_vital)
    }

    pub fn records(&self) -> Vec<Arc<Record>> {
        self.entries.iter().map(|entry| entry.record.clone()).collect()
    }

    /// Gives what is waiting. All that comes after it is for [`Self::take_unsent`].
    pub fn host_came(&mut self) -> Vec<Arc<Record>> {
        self.host = Some(Delivery { sent: self.last, unsent_size: 0 });
        self.ever_sent = self.last;
        self.records()
    }

    pub fn host_left(&mut self) {
        self.host = None;
    }

    pub fn has_unsent(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.sent < self.last)
    }

    pub fn take_unsent(&mut self) -> Vec<Arc<Record>> {
        let Some(host) = &mut self.host else { return Vec::new() };
        let first = self.entries.partition_point(|entry| entry.record.number <= host.sent);
        let unsent = self.entries.range(first..).take(BATCH);
        let batch: Vec<_> = unsent.map(|entry| entry.record.clone()).collect();
        host.sent = batch.last().map_or(self.last, |record| record.number);
        host.unsent_size =
            host.unsent_size.saturating_sub(batch.iter().map(|it| size_of(it)).sum());
        self.ever_sent = host.sent;
        batch
    }

    /// `except` must be sorted.
    pub fn acknowledge(&mut self, through: u64, except: &[u64]) {
        self.entries.retain(|Entry { record, .. }| {
            record.number > through || except.binary_search(&record.number).is_ok()
        });
        self.entries.shrink_to_fit();
        self.measure();
    }

    /// Drops a request of the server's, once its answer is on the way.
    pub fn answered(&mut self, number: u64) {
        let found = self.entries.binary_search_by_key(&number, |entry| entry.record.number);
        if let Some(entry) = found.ok().and_then(|index| self.entries.remove(index)) {
            self.size -= size_of(&entry.record);
        }
    }

    /// What the present host is still to be sent stays, since its pace already bounds that.
    fn thin(&mut self) {
        let sent = self.host.as_ref().map_or(u64::MAX, |host| host.sent);
        let (mut stderr, mut stdout, mut unseen) = (0, 0, 0_u64);
        let (mut kept, mut note_at) = (Vec::new(), None);
        for entry in self.entries.drain(..).rev() {
            let record = &entry.record;
            let used = if record.kind == Kind::STDERR { &mut stderr } else { &mut stdout };
            let must_stay = entry.is_vital || record.kind == Kind::ENDED || record.number > sent;
            *used += if must_stay { 0 } else { size_of(record) };
            if must_stay || (*used <= KEPT_OF_EACH && record.kind != Kind::THINNED) {
                kept.push(entry);
            } else if record.number > self.ever_sent {
                unseen += if record.kind == Kind::THINNED { record.json().unwrap_or(0) } else { 1 };
                note_at.get_or_insert((kept.len(), record.number, record.at));
            }
        }
        if let Some((index, number, at)) = note_at {
            let record = Record { number, at, ..Record::with_json(Kind::THINNED, &unseen) };
            kept.insert(index, Entry { record: record.into(), is_vital: false });
        }
        self.entries = kept.into_iter().rev().collect();
        self.measure();
    }

    fn measure(&mut self) {
        self.size = self.entries.iter().map(|entry| size_of(&entry.record)).sum();
        self.size_after_thinning = self.size;
    }
}

fn size_of(record: &Record) -> usize {
    record.body.len() + OVERHEAD
}

/// Whether a line may be a reply or a request. In doubt it is one.
fn may_have_id(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Notification {
        #[serde(rename = "method")]
        _method: IgnoredAny,
        id: Option<IgnoredAny>,
    }
    let is_notification =
        || serde_json::from_slice(line).is_ok_and(|it: Notification| it.id.is_none());
    static ID: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"id\""));
    let names_id = ID.find(line).is_some();
    names_id && (line.len() > KEPT_OF_EACH || !is_notification())
}
