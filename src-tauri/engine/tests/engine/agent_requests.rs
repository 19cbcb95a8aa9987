//! An agent's requests that become no run, and how long each is waited for.

use std::time::Duration;

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

impl App {
    pub async fn agent_asks(&self, session: &SessionId, method: &str) -> Result<Value> {
        let (session, method, params) = (session.clone(), method.into(), Json::of(&json!({})));
        let asking = Command::AgentRequest { session, method, params };
        Ok(self.try_to::<Json>(asking).await?.value())
    }
}

#[tokio::test]
async fn a_read_takes_as_long_as_its_servers_timeout_allows() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let session = app.arrive("one", &server).await;
    let reply_late = async {
        let read = script.next("resources/read").await;
        tokio::time::sleep(Duration::from_secs(31)).await;
        read.reply(json!({ "contents": [] }));
    };
    let (read, ()) = tokio::join!(app.agent_asks(&session, "resources/read"), reply_late);
    assert_eq!(read.unwrap(), json!({ "contents": [] }));

    app.edit(&server, |it| it.limits.timeout = Some(Millis(200))).await;
    for method in ["resources/read", "prompts/get"] {
        assert_has(&app.agent_asks(&session, method).await.unwrap_err().message, "200");
    }
}

#[tokio::test]
async fn a_read_that_nobody_waits_for_is_cancelled() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let session = app.arrive("one", &server).await;
    let read = tokio::select! {
        read = script.next("resources/read") => read,
        early = app.agent_asks(&session, "resources/read") => panic!("{early:?}"),
    };
    read.closed_by_client().await;
}
