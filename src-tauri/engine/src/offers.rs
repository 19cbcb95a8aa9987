//! A server's resources and prompts, as the person reads them. None of it becomes a run.

use std::time::Duration;

use derive_new::new;

use crate::mcp::{CallRound, LONGEST_READ};
use crate::model::{
    Answer, CallReply, Error, InputRequest, Introduction, Json, Offer, OfferKind, Question,
    Reading, Response, Result, ServerId, Unfinished, respond,
};
use crate::runs::{OpenReading, Runs};
use crate::sessions::{Lease, Need, Sessions, standing_roots};

const MOST_ROUNDS: u32 = 20;
/// A server that asks nothing only wants more time, so the reading is repeated after this pause.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(new)]
pub struct Offers {
    sessions: Sessions,
    runs: Runs,
}

impl Offers {
    pub async fn introduction(&self, server: &ServerId) -> Result<Introduction> {
        let lease = self.sessions.lease_for_person(server)?;
        Ok(lease.connect(None, Need::Now).await.map_err(|fault| fault.error)?.introduction())
    }

    pub async fn list(&self, server: &ServerId, kind: OfferKind) -> Result<Vec<Offer>> {
        let lease = self.sessions.lease_for_person(server)?;
        let listed = lease.request(|it| async move { it.offers().list(kind).await });
        listed.await.map_err(|fault| fault.error)
    }

    pub async fn complete(
        &self,
        server: &ServerId,
        unfinished: &Unfinished,
    ) -> Result<Vec<String>> {
        let lease = self.sessions.lease_for_person(server)?;
        let completed = lease.request(|it| async move { it.offers().complete(unfinished).await });
        completed.await.map_err(|fault| fault.error)
    }

    pub async fn read(&self, server: &ServerId, reading: &Reading) -> Result<Json> {
        let lease = self.sessions.lease_for_person(server)?;
        let open = self.runs.unowned_questions().begin_reading(server, reading);
        let limit = lease.slot().server().settings.limits.deadline.unwrap_or(LONGEST_READ).into();
        let mut round = CallRound::default();
        for _ in 0..MOST_ROUNDS {
            let sent = &round;
            let reply =
                lease.request(|it| async move { it.offers().read(reading, sent, limit).await });
            let (questions, request_state) = match reply.await.map_err(|fault| fault.error)? {
                CallReply::Result(result) => return Ok(result),
                CallReply::Questions { questions, request_state, .. } => (questions, request_state),
                CallReply::Task(_) => {
                    return Err(Error::protocol(
                        "The server made a task of it, which was not offered.",
                    ));
                }
            };
            if questions.is_empty() {
                tokio::time::sleep(PAUSE).await;
            }
            round = CallRound { answers: Vec::new(), request_state };
            for (key, request) in questions {
                let declined =
                    || Error::conflict("You declined, and the server cannot go on without.");
                let response = answer(&lease, &open, request).await?;
                round.answers.push((key, response.result().cloned().ok_or_else(declined)?));
            }
        }
        Err(Error::protocol(format!(
            "The server still asks after the limit of {MOST_ROUNDS} rounds."
        )))
    }
}

async fn answer(lease: &Lease, open: &OpenReading<'_>, request: InputRequest) -> Result<Response> {
    if request.question == Question::Roots
        && let Some((folders, _)) = standing_roots(lease.slot()).await
    {
        return respond(&Question::Roots, &Answer::Share { folders, save: false });
    }
    open.ask(request).await
}
