//! A slot's one connection. It is made once for all who wait, and a failure stands for a moment.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::clock::Clock;
use crate::mcp::Session;
use crate::model::{Error, Fault, FaultKind, Millis};
use crate::workers::Workers;

/// How long a failure to connect stands for every task, so that a thousand of them do not each
/// start a server that is crashing.
const FAILURE_STANDS: Millis = Millis::seconds(2);

/// Who wants the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The person is waiting, so a recent failure is no reason not to try.
    Now,
    Routine,
}

pub struct Connector {
    clock: Clock,
    workers: Workers,
    state: Mutex<State>,
}

struct State {
    attempt: Option<Attempt>,
    /// Ends every connection and process that was begun, half-open ones too.
    stop: CancellationToken,
}

#[derive(Clone)]
struct Attempt {
    headers: Vec<(String, String)>,
    outcome: Shared<BoxFuture<'static, Connected>>,
}

/// A failure comes with its time by the steady clock.
type Connected = Result<Arc<Session>, (Fault, Millis)>;

impl Connector {
    pub fn new(clock: Clock, workers: Workers) -> Self {
        let state = Mutex::new(State { attempt: None, stop: workers.stop_token() });
        Self { clock, workers, state }
    }

    /// The connection, if there is one that can take requests.
    pub fn connection(&self) -> Option<Arc<Session>> {
        let state = self.state.lock();
        let connection = state.attempt.as_ref()?.outcome.peek()?.as_ref().ok()?;
        connection.is_open().then(|| connection.clone())
    }

    /// Whether anyone has asked for a connection, whatever became of it.
    pub fn was_wanted(&self) -> bool {
        self.state.lock().attempt.is_some()
    }

    /// `open` is used only if there is no connection and none is on its way. `headers` are the
    /// caller's own, with which it would be opened.
    pub async fn connect<F>(
        &self,
        headers: &[(String, String)],
        need: Need,
        open: impl Fn(CancellationToken) -> F,
    ) -> Result<Arc<Session>, Fault>
    where
        F: Future<Output = Result<Arc<Session>, Fault>> + Send + 'static,
    {
        loop {
            let now = self.clock.now().steady;
            let attempt = {
                let State { attempt, stop } = &mut *self.state.lock();
                attempt.take_if(|attempt| attempt.is_spent(headers, need, now));
                let begin = || self.begin(headers, open(stop.clone()), stop.clone());
                attempt.get_or_insert_with(begin).clone()
            };
            match attempt.outcome.await {
                // It was another run's credentials that were refused.
                Err((fault, _))
                    if fault.kind == FaultKind::Unauthorized && attempt.headers != headers => {}
                outcome => return outcome.map_err(|(fault, _)| fault),
            }
        }
    }

    /// `rejoin` takes up an earlier host's connection. Nothing may connect until this returns.
    pub async fn adopt(
        &self,
        rejoin: impl AsyncFnOnce(CancellationToken) -> Option<Arc<Session>>,
    ) -> Option<Arc<Session>> {
        let stop = self.state.lock().stop.clone();
        let connection = rejoin(stop).await?;
        let outcome = std::future::ready(Ok(connection.clone())).boxed().shared();
        // Only an outcome that has been polled can be looked at.
        outcome.clone().now_or_never();
        self.state.lock().attempt = Some(Attempt { headers: Vec::new(), outcome });
        Some(connection)
    }

    /// Lets go of the connection, if one was begun, and returns the token that ends it.
    pub fn detach(&self) -> Option<CancellationToken> {
        let mut state = self.state.lock();
        let stop = std::mem::replace(&mut state.stop, self.workers.stop_token());
        state.attempt.take().map(|_| stop)
    }

    /// Connects in a task of its own, which goes on for the others when the run that began it ends.
    fn begin(
        &self,
        headers: &[(String, String)],
        opening: impl Future<Output = Result<Arc<Session>, Fault>> + Send + 'static,
        stop: CancellationToken,
    ) -> Attempt {
        let (clock, workers) = (self.clock.clone(), self.workers.clone());
        let cut_off = move || match workers.is_quitting() {
            true => Error::quitting(),
            false => {
                Error::unreachable("The server was stopped or restarted while it was starting.")
            }
        };
        let outcome = async move {
            let opened = stop.run_until_cancelled(opening).await;
            let opened = opened.filter(|opened| opened.is_ok() || !stop.is_cancelled());
            let opened = opened.unwrap_or_else(|| Err(Fault::unsent(cut_off())));
            opened.map_err(|fault| (without_call(fault), clock.now().steady))
        };
        let outcome = outcome.boxed().shared();
        tokio::spawn(outcome.clone().map(drop));
        Attempt { headers: headers.to_vec(), outcome }
    }
}

impl Attempt {
    fn is_spent(&self, headers: &[(String, String)], need: Need, now: Millis) -> bool {
        match self.outcome.peek() {
            None => false,
            Some(Ok(connection)) => !connection.is_open(),
            Some(Err((_, at))) => {
                need == Need::Now || self.headers != headers || now > *at + FAILURE_STANDS
            }
        }
    }
}

/// Whatever became of the handshake, no call or task was involved in it.
fn without_call(fault: Fault) -> Fault {
    match fault.kind {
        FaultKind::Unauthorized | FaultKind::Busy => fault,
        _ => Fault { kind: FaultKind::Unsent, ..fault },
    }
}
