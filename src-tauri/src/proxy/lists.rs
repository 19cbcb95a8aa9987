//! Tells the agent when the server's tools, resources or prompts change.

use std::sync::Arc;

use rmcp::model::ServerNotification;
use rmcp::service::SubscriptionSink;
use rmcp::{Peer, RoleServer};
use serde_json::json;
use taskwatch_engine::model::ListKind;

use super::session::{Listener, News, Session};

/// A legacy client is told unasked. Does nothing for a modern one.
pub async fn tell_legacy_client(session: Arc<Session>, peer: Peer<RoleServer>) {
    let mut news = session.listen();
    while peer.peer_info().is_some() {
        for notification in changes(&session, &mut news).await {
            peer.send_notification(notification).await.ok();
        }
    }
}

/// Never ends. The sink turns down what the client did not ask for.
pub async fn tell_modern_client(session: &Session, sink: &SubscriptionSink) {
    let mut news = session.listen();
    loop {
        for notification in changes(session, &mut news).await {
            sink.send(notification).await.ok();
        }
    }
}

async fn changes(session: &Session, news: &mut Listener) -> Vec<ServerNotification> {
    let lists = match news.next().await {
        News::Update(update) => {
            let own = update.list_changes.iter().filter(|change| change.session == session.id);
            own.map(|change| change.list).collect()
        }
        News::Missed => vec![ListKind::Tools, ListKind::Resources, ListKind::Prompts],
        News::NoHost => Vec::new(),
    };
    let is_offered = |list: &ListKind| {
        let name = match list {
            ListKind::Tools => "tools",
            ListKind::Resources => "resources",
            ListKind::Prompts => "prompts",
        };
        json!(session.offer().capabilities)[name]["listChanged"] == true
    };
    lists.into_iter().filter(is_offered).map(notification).collect()
}

fn notification(list: ListKind) -> ServerNotification {
    match list {
        ListKind::Tools => ServerNotification::ToolListChangedNotification(Default::default()),
        ListKind::Resources => {
            ServerNotification::ResourceListChangedNotification(Default::default())
        }
        ListKind::Prompts => ServerNotification::PromptListChangedNotification(Default::default()),
    }
}
