//! Tells of changes to a server's lists, and counts those that outdate its known tools.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::sink::{ReportSink, ServerNotice};
use crate::model::ListKind;

pub struct ListChanges {
    sink: Arc<dyn ReportSink>,
    tools_revision: AtomicU32,
}

impl ListChanges {
    pub fn new(sink: Arc<dyn ReportSink>) -> Self {
        Self { sink, tools_revision: AtomicU32::new(0) }
    }

    /// Tools that were listed at another revision must be listed again.
    pub fn tools_revision(&self) -> u32 {
        self.tools_revision.load(Ordering::SeqCst)
    }

    pub fn outdate_tools(&self) {
        self.tools_revision.fetch_add(1, Ordering::SeqCst);
    }

    pub fn changed(&self, list: ListKind) {
        if list == ListKind::Tools {
            self.outdate_tools();
        }
        self.sink.server(ServerNotice::ListChanged(list));
    }

    /// Reports every list as changed, for when the server's own word of it may have been missed.
    pub fn any_may_have_changed(&self) {
        ListKind::ALL.into_iter().for_each(|list| self.changed(list));
    }
}
