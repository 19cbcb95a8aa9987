//! The HTTP+SSE transport of 2024: one stream carries all that the server says, and its first
//! event names the address to post to. The session lasts as long as the stream.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use tokio::sync::oneshot;
use url::Url;

use super::stream::{Position, events};
use super::{Http, Inbound};
use crate::model::{Error, Fault};

const FIRST_EVENT: Duration = Duration::from_secs(10);

impl Http {
    /// Returns the address that the stream names.
    pub async fn open_old_stream(
        self: &Arc<Self>,
        headers: &[(String, String)],
    ) -> Result<Url, Fault> {
        let (named, endpoint) = oneshot::channel();
        let opening = async {
            let response = self.open_stream(headers, &Position::new()).await?;
            let (http, base) = (self.clone(), response.url().clone());
            self.spawn_reader(async move {
                let mut events = pin!(events(response));
                let first = events
                    .next()
                    .await
                    .and_then(Result::ok)
                    .filter(|it| it.event.as_deref() == Some("endpoint"));
                named.send(first.and_then(|event| event.data)).ok();
                let mut cause = Error::unreachable("The server closed its event stream.");
                while let Some(event) = events.next().await {
                    match event {
                        Ok(event) => drop(http.pass_on(event, None).await),
                        Err(error) => cause = error,
                    }
                }
                http.inbound.push(Inbound::Closed(cause)).await;
            });
            let named = endpoint.await.ok().flatten();
            named.and_then(|named| base.join(named.trim()).ok()).ok_or_else(no_address)
        };
        self.inbound.within(FIRST_EVENT, opening).await.unwrap_or_else(|| Err(no_address()))
    }
}

fn no_address() -> Fault {
    Fault::rejected(Error::protocol(
        "The server's event stream names no address for messages. Check the URL.",
    ))
}
