//! The ways to begin a conversation on one open link. Which of them to try is for `connect`.

mod initialize;
mod probe;
mod versions;
mod waits;

use std::sync::Arc;

use url::Url;

pub use versions::offers_no_legacy;
pub use waits::{PROBE_WAIT, STARTUP};

use super::caller::Caller;
use super::requests::Requests;
use super::subscriptions::ListSubscription;
use crate::model::{Error, Fault, SessionHandle};

pub struct Handshake {
    requests: Arc<Requests>,
    list_subscription: Arc<ListSubscription>,
}

impl Handshake {
    pub fn new(requests: Arc<Requests>, list_subscription: Arc<ListSubscription>) -> Self {
        Self { requests, list_subscription }
    }

    /// Begins a modern session, which also finds out whether the server speaks that revision.
    pub async fn probe(&self, caller: Option<&Caller>) -> Result<(), Fault> {
        probe::probe(&self.requests, caller).await?;
        self.list_subscription.start();
        Ok(())
    }

    /// Ends once the server has had the probe for longer than it should need.
    pub async fn has_ignored_probe(&self) {
        probe::is_ignored(&self.requests.core().connection).await;
    }

    /// Gives the probe one more spell in which to be answered.
    pub async fn wait_for_probe(&self) {
        self.requests.core().connection.inbound().wait_out(PROBE_WAIT).await;
    }

    /// Begins a legacy session.
    pub async fn initialize(&self, caller: Option<&Caller>) -> Result<(), Fault> {
        initialize::initialize(&self.requests, caller).await
    }

    /// Takes up a saved legacy session again. Returns false for a process, which has none.
    pub async fn rejoin(&self, handle: &SessionHandle) -> Result<bool, Fault> {
        let core = self.requests.core();
        let Some(http) = core.connection.link().http() else { return Ok(false) };
        http.endpoint().set_session_id(Some(handle.id.clone()));
        initialize::accept_greeting(core, handle.greeting.value()).await?;
        Ok(true)
    }

    /// Takes up a process without a handshake, since an earlier host made that.
    pub fn resume(&self) {
        if self.requests.core().facts.is_modern() {
            self.list_subscription.resume();
        }
    }

    /// Opens the stream of the old SSE transport, and returns the address it names for messages.
    pub async fn open_old_stream(&self, caller: Option<&Caller>) -> Result<Url, Fault> {
        let no_url = || Fault::rejected(Error::invalid("The old SSE transport needs a URL."));
        let http = self.requests.core().connection.link().http().ok_or_else(no_url)?;
        http.open_old_stream(caller.map_or(&[], |caller| &caller.headers)).await
    }

    /// Begins a legacy session at the address that the old transport's stream has named.
    pub async fn initialize_at(&self, address: Url, caller: Option<&Caller>) -> Result<(), Fault> {
        if let Some(http) = self.requests.core().connection.link().http() {
            http.endpoint().post_to(address)?;
        }
        self.initialize(caller).await
    }
}
