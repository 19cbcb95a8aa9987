//! The agent's session in the host, and the news of it.

use std::path::PathBuf;
use std::sync::Arc;

use taskwatch_api::{
    Agent, Environment, Error, ErrorCode, Interest, Request, Result, ServerId, SessionId,
    Transport, Update, command, random_id,
};
use taskwatch_shared::data_dir;
use taskwatch_socket::{
    Client, CommandError, HostEnvironment, Hosts, Updates, kept_work, own_variables,
};
use tokio::sync::{Mutex, broadcast};

use super::environment;
use crate::commands::connect_to_host;

/// A listener that falls behind by more updates than this gets [`News::Missed`].
const BACKLOG: usize = 64;

pub struct Session {
    pub client: Client,
    pub id: SessionId,
    server: ServerId,
    pub server_name: String,
    pub is_http: bool,
    folder: PathBuf,
    data_dir: PathBuf,
    /// The agent as the host knows it. The lock is held while the host is told, to keep the order.
    agent: Mutex<Option<Agent>>,
    news: broadcast::Sender<News>,
}

#[derive(Clone)]
pub enum News {
    Update(Arc<Update>),
    /// Anything may have changed unannounced, as it has with a new host.
    Missed,
    NoHost,
}

impl Session {
    pub async fn open(name: String) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|cause| {
            Error::invalid(format!("Cannot use the agent's working folder: {cause}."))
        })?;
        if folder.to_str().is_none() {
            return Err(Error::invalid("The agent's working folder is not valid Unicode."));
        }
        let data_dir = data_dir::ensure()?;
        let desktop = environment::of_desktop().await;
        let client =
            connect_to_host(&data_dir, HostEnvironment::Login { desktop }, Hosts::ThisOrNewer)
                .await?;
        let found = client.execute(command::FindServer { name }).await.map_err(Error::from);
        let server = found.map_err(|mut error| {
            // An agent strips the variables that choose the folder, so it may be the wrong one.
            if error.code == ErrorCode::NotFound {
                error.message += &format!(" Taskwatch's data folder is {}.", data_dir.display());
            }
            error
        })?;
        let (id, news): (SessionId, _) = (random_id(), broadcast::Sender::new(BACKLOG));
        tokio::spawn(broadcast_feed(client.subscribe(Interest::Agent(id.clone())), news.clone()));
        Ok(Self {
            client,
            id,
            server: server.id,
            is_http: matches!(server.settings.transport, Transport::Http { .. }),
            server_name: server.settings.name,
            folder,
            data_dir,
            agent: Mutex::default(),
            news,
        })
    }

    /// Tells the host of the agent, unless it knows already.
    pub async fn arrive(&self, client: String) -> Result<(), CommandError> {
        let mut known = self.agent.lock().await;
        if known.is_none() {
            let agent = Agent { client, folder: self.folder.clone(), roots: Vec::new() };
            self.announce(agent.clone()).await?;
            *known = Some(agent);
        }
        Ok(())
    }

    pub async fn set_roots(&self, roots: Vec<PathBuf>) -> Result<(), CommandError> {
        let mut known = self.agent.lock().await;
        let Some(agent) = known.as_mut().filter(|agent| agent.roots != roots) else {
            return Ok(());
        };
        agent.roots = roots;
        self.announce(agent.clone()).await
    }

    async fn announce(&self, agent: Agent) -> Result<(), CommandError> {
        let (session, server) = (self.id.clone(), self.server.clone());
        let environment = Environment(own_variables());
        self.client.execute(command::AgentArrived { session, server, agent, environment }).await
    }

    /// `None` if Taskwatch was quit with its work kept, so that a later host will have the answer.
    pub async fn ask_unless_kept<R: Request>(&self, request: R) -> Result<Option<R::Reply>> {
        // The mark is also read beforehand, since a host that comes up meanwhile removes it.
        let was_kept = kept_work::is_marked(&self.data_dir);
        match self.client.execute(request).await.map_err(Error::from) {
            Err(error)
                if error.code != ErrorCode::NotFound
                    && (was_kept || kept_work::is_marked(&self.data_dir)) =>
            {
                Ok(None)
            }
            reply => reply.map(Some),
        }
    }

    pub fn listen(&self) -> NewsReceiver {
        NewsReceiver(self.news.subscribe())
    }
}

pub struct NewsReceiver(broadcast::Receiver<News>);

impl NewsReceiver {
    /// Cancel-safe.
    pub async fn next(&mut self) -> News {
        // The session holds the sender, so the only error is to have fallen behind.
        self.0.recv().await.unwrap_or(News::Missed)
    }
}

async fn broadcast_feed(mut feed: Updates, receivers: broadcast::Sender<News>) {
    let mut is_first = true;
    while let Some(update) = feed.next().await {
        let news = match update {
            Ok(update) if update.number == 0 && !is_first => News::Missed,
            Ok(update) => News::Update(Arc::new(update)),
            Err(_) => News::NoHost,
        };
        is_first = false;
        // This fails only while nothing listens, and then nobody needs the news.
        receivers.send(news).ok();
    }
}
