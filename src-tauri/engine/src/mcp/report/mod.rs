//! What a session tells its owner: masked, and thinned where a server sends without end.

mod lists;
mod logs;
mod masker;
mod recorder;
mod sink;

pub use lists::ListChanges;
pub use logs::LogThrottle;
pub use masker::Masker;
pub use recorder::FrameRecorder;
pub use sink::{ReportSink, ServerNotice, UnownedQuestion};
