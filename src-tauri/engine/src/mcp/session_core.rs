//! The lower half of a session: the parts that make no requests of their own.

use std::sync::Arc;

use serde_json::Value;

use super::adopted::Adopted;
use super::connection::{Connection, KeepOpen, OpenLink};
use super::facts::SessionFacts;
use super::report::{FrameRecorder, ListChanges, LogThrottle, Masker, ReportSink, ServerNotice};
use super::routes::Routes;
use crate::model::{Error, Json, KeptRun, Notice, PeerRequest, RunId, Secrets, one_line};

/// The session as whatever handles a request sees it. It has no state but that of its parts.
pub struct SessionCore {
    pub facts: Arc<SessionFacts>,
    pub connection: Arc<Connection>,
    pub routes: Arc<Routes>,
    pub adopted: Adopted,
    pub masker: Arc<Masker>,
    pub sink: Arc<dyn ReportSink>,
    pub logs: Arc<LogThrottle>,
    pub recorder: FrameRecorder,
    pub lists: ListChanges,
}

impl SessionCore {
    pub fn new(
        facts: SessionFacts,
        open_link: OpenLink,
        secrets: Secrets,
        sink: Arc<dyn ReportSink>,
        kept_runs: Vec<KeptRun>,
    ) -> (Self, KeepOpen) {
        let (facts, routes) = (Arc::new(facts), Arc::<Routes>::default());
        let authorizer = open_link.link.http().map(|http| http.endpoint().authorizer().clone());
        let masker = Arc::new(Masker::new(secrets, authorizer));
        let logs = Arc::new(LogThrottle::new(routes.clone(), masker.clone(), sink.clone()));
        let recorder = FrameRecorder::new(routes.clone(), masker.clone(), sink.clone());
        let lists = ListChanges::new(sink.clone());
        let (connection, keep_open) = Connection::new(
            open_link,
            facts.clone(),
            routes.clone(),
            masker.clone(),
            logs.clone(),
            sink.clone(),
        );
        let connection = Arc::new(connection);
        let adopted = Adopted::new(kept_runs, &routes);
        (
            Self { facts, connection, routes, adopted, masker, sink, logs, recorder, lists },
            keep_open,
        )
    }

    /// A modern result says what it is, and one of a type that was not asked for is invalid.
    pub fn require_result_type(&self, result: &Value, allowed: &[&str]) -> Result<(), Error> {
        let kind = &result["resultType"];
        if !self.facts.is_modern() || kind.is_null() || allowed.iter().any(|it| kind == it) {
            return Ok(());
        }
        Err(Error::protocol(format!(
            "The server answered with a result of the type {}, which MCP does not have here. The \
             request may have taken effect.",
            one_line(&self.masker.text(&kind.to_string()), 100)
        )))
    }

    pub fn require_known_result_type(&self, result: &Value) -> Result<(), Error> {
        self.require_result_type(result, &["complete", "input_required", "task"])
    }

    /// Tells a run which keeper its requests go through, if any.
    pub fn report_keeper(&self, run: &RunId) {
        if let Some(ledger) = self.connection.link().ledger() {
            self.sink.run(run, Notice::KeptBy(ledger.keeper().clone()));
        }
    }

    /// Reports that the server has taken back its request with this id.
    pub fn report_retracted(&self, id: Json) {
        let peer = PeerRequest { id, conversation: self.facts.conversation(), hosted: false };
        self.sink.server(ServerNotice::Retracted(peer));
    }
}
