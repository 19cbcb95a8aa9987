//! The host's life: it serves clients until it is told to quit or has long been idle.

use std::collections::HashMap;
use std::env;
use std::io;
use std::mem::ManuallyDrop;
use std::time::Duration;

use futures::future::{AbortHandle, BoxFuture, OptionFuture, abortable};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use taskwatch_api::{Command, Quit};
use taskwatch_engine::Subscription;
use taskwatch_socket::kept_work;
use taskwatch_socket::protocol::{Connection, Hello, ToClient, ToHost};
use taskwatch_socket::transport::{Accepted, Listener};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::agents::{Agents, ConnectedAgent};
use super::{Host, Lifetime, User};

const IDLE_LIMIT: Duration = Duration::from_secs(60);
const IDLE_CHECK: Duration = Duration::from_secs(1);
const LAST_REPLY_WAIT: Duration = Duration::from_secs(1);

pub type Replies<'host> = FuturesUnordered<BoxFuture<'host, ToClient>>;

pub async fn until_ended(
    host: Host,
    mut listener: Listener,
    lifetime: Lifetime,
    signalled: CancellationToken,
) {
    let (may_idle_out, idle_limit) = (lifetime == Lifetime::UntilIdle, idle_limit());
    let mut last_busy = Instant::now();
    let agents = Agents::default();
    let (asks_to_quit, asked_to_quit) = mpsc::unbounded_channel();
    // Clients are counted in the loop that decides to end, so none is greeted and then left.
    let reason = loop {
        tokio::select! {
            () = host.quitting() => break "asked to",
            () = signalled.cancelled() => break "signalled",
            () = host.engine().folder_gone() => break "the database was deleted or moved",
            accepted = listener.accept() => match accepted {
                Ok(stream) => {
                    tokio::spawn(serve(host.new_user(), stream, agents.clone(), asks_to_quit.clone()));
                }
                Err(cause) => {
                    tracing::warn!(%cause, "cannot accept a client");
                    sleep(IDLE_CHECK).await;
                }
            },
            () = host.0.user_left.notified() => last_busy = Instant::now(),
            () = host.0.window_closed.notified(), if may_idle_out => {
                if host.is_idle() {
                    break "the window was closed";
                }
            }
            () = sleep(IDLE_CHECK), if may_idle_out => {
                if !host.is_idle() {
                    last_busy = Instant::now();
                } else if last_busy.elapsed() >= idle_limit {
                    break "idle";
                }
            }
        }
    };
    let how = host.quit(Quit::EndWork);
    tracing::info!(reason, ?how, "quitting");
    if how == Quit::KeepWork
        && let Err(cause) = kept_work::mark(host.data_dir())
    {
        tracing::warn!(%cause, "cannot tell waiting agents that their work is kept");
    }
    if let Err(cause) = listener.remove() {
        tracing::warn!(%cause, "cannot remove the socket");
    }
    // Only now, since a proxy that loses a host that is still listed starts another. Where work is
    // kept, the agents go on waiting for it.
    if how == Quit::EndWork {
        agents.disconnect().await;
    }
    let reply = ToClient::ShutDown { unsaved: host.engine().shutdown(how).await };
    // Those that ask later stay in the channel, which is why it is never dropped.
    let mut asked_to_quit = ManuallyDrop::new(asked_to_quit);
    while let Ok(connection) = asked_to_quit.try_recv() {
        // Left for the system to close, which tells the client that the process has ended.
        let mut connection = ManuallyDrop::new(connection);
        if !matches!(timeout(LAST_REPLY_WAIT, connection.send(&reply)).await, Ok(Ok(()))) {
            tracing::info!("a client that asked to quit did not take its reply");
        }
    }
}

/// The variable is internal. It spares the tests the minute.
fn idle_limit() -> Duration {
    let seconds = env::var("TASKWATCH_IDLE_SECONDS").ok().and_then(|text| text.parse().ok());
    seconds.map_or(IDLE_LIMIT, Duration::from_secs)
}

async fn serve(
    user: User,
    stream: Accepted,
    agents: Agents,
    asks_to_quit: mpsc::UnboundedSender<Connection<Accepted>>,
) {
    let (User(host), mut connection) = (&user, Connection::new(stream));
    let mut agent = ConnectedAgent::new(agents);
    match exchange_messages(host, &mut connection, &mut agent).await {
        Ok(ConnectionEnd::AgentDisconnected) => {}
        Ok(ConnectionEnd::AskedToQuit(how)) => {
            // Its receiver lasts as long as the process.
            asks_to_quit.send(connection).ok();
            host.quit(how);
        }
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            // The cause is left out, since it can quote the message.
            tracing::warn!("dropped a client whose message could not be read");
        }
        Err(_) => {}
    }
    agent.leave(host.engine()).await;
}

enum ConnectionEnd {
    AskedToQuit(Quit),
    /// The host is quitting.
    AgentDisconnected,
}

async fn exchange_messages<'host>(
    host: &'host Host,
    connection: &mut Connection<Accepted>,
    agent: &mut ConnectedAgent<'host>,
) -> io::Result<ConnectionEnd> {
    connection.send(&Hello::ours()).await?;
    let mut feed: Option<Subscription> = None;
    let mut replies = Replies::new();
    let mut requests = FuturesUnordered::new();
    let mut aborts = HashMap::new();
    loop {
        let update = OptionFuture::from(feed.as_mut().map(Subscription::next));
        let must_disconnect = agent.must_disconnect();
        tokio::select! {
            request = connection.receive() => match request? {
                ToHost::Execute { id, command } => {
                    let reply = move |outcome| ToClient::Executed { id, outcome: Box::new(outcome) };
                    if matches!(*command, Command::AgentRequest { .. }) {
                        let (request, abort) = abortable(host.engine().execute(*command).map(reply));
                        requests.push(request.map(move |reply| (id, reply)));
                        aborts.insert(id, abort);
                        continue;
                    }
                    let queue = match &*command {
                        Command::AgentArrived { session, .. } => {
                            agent.arrive(session);
                            &agent.replies
                        }
                        Command::AgentCall { .. } | Command::AgentCancel { .. } => &agent.replies,
                        _ => &replies,
                    };
                    queue.push(host.engine().execute(*command).map(reply).boxed());
                }
                ToHost::Abandon { ids } => {
                    ids.iter().filter_map(|id| aborts.get(id)).for_each(AbortHandle::abort);
                }
                ToHost::Subscribe { interest } => feed = Some(host.engine().subscribe(interest)),
                ToHost::OpenWindow { variables } => {
                    replies.push(host.open_window(variables).map(ToClient::WindowOpened).boxed());
                }
                ToHost::Quit { how } => return Ok(ConnectionEnd::AskedToQuit(how)),
            },
            Some(reply) = replies.next() => connection.send(&reply).await?,
            Some(reply) = agent.replies.next() => connection.send(&reply).await?,
            Some((id, reply)) = requests.next() => {
                aborts.remove(&id);
                if let Ok(reply) = reply {
                    connection.send(&reply).await?;
                }
            }
            () = must_disconnect => return Ok(ConnectionEnd::AgentDisconnected),
            Some(Some(update)) = update => connection.send(&ToClient::Update(update)).await?,
        }
    }
}
