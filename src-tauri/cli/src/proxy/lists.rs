//! Tells the agent when the server's tools, resources or prompts change.

use std::pin::pin;
use std::sync::Arc;

use futures::FutureExt;
use rmcp::model::ServerNotification;
use rmcp::service::SubscriptionSink;
use rmcp::{Peer, RoleServer};
use taskwatch_api::ListKind;

use super::introduction::Introduction;
use super::session::{News, Session};
use super::shape;

/// A legacy client is told unasked. Does nothing for a modern one.
pub async fn tell_legacy_client(
    session: Arc<Session>,
    introduction: Arc<Introduction>,
    peer: Peer<RoleServer>,
) {
    if peer.peer_info().is_some() {
        // A failure means that the agent has gone.
        tell(&session, &introduction, |it| peer.send_notification(it).map(drop)).await;
    }
}

/// Never ends. The sink turns down what the client did not ask for.
pub async fn tell_modern_client(
    session: &Session,
    introduction: &Introduction,
    sink: &SubscriptionSink,
) {
    tell(session, introduction, |it| sink.send(it).map(drop)).await;
}

async fn tell<F: Future>(
    session: &Session,
    introduction: &Introduction,
    send: impl Fn(ServerNotification) -> F,
) {
    let (mut news, mut stand_in_ended) =
        (session.listen(), pin!(introduction.stand_in_ended().fuse()));
    loop {
        let lists = tokio::select! {
            () = &mut stand_in_ended => ListKind::ALL.to_vec(),
            news = news.next() => changes(session, news),
        };
        for list in lists.into_iter().filter(|list| shape::offers(&introduction.offer(), *list)) {
            send(notification(list)).await;
        }
    }
}

fn changes(session: &Session, news: News) -> Vec<ListKind> {
    match news {
        News::Update(update) => {
            let own = update.list_changes.iter().filter(|change| change.session == session.id);
            own.map(|change| change.list).collect()
        }
        News::Missed => ListKind::ALL.to_vec(),
        News::NoHost => Vec::new(),
    }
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
