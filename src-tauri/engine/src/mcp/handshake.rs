//! Opens a session: finds out which era the server speaks, or rejoins a saved session.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::link::{self, Http, Link};
use super::request::Request;
use super::session::{Parts, silence};
use super::{Authorizer, Caller, Listener, Session};
use crate::model::{
    Address, Error, ErrorCode, Fault, FaultKind, ProtocolChoice, Secrets, SessionHandle, SessionId,
    one_line,
};

pub const MODERN_VERSION: &str = "2026-07-28";
const LEGACY_VERSION: &str = "2025-11-25";
pub const DISCOVER: &str = "server/discover";
const UNSUPPORTED_VERSION: i32 = -32022;

/// Generous, since a first `npx` or `uvx` downloads the server before it starts.
const STARTUP: Duration = Duration::from_secs(120);
/// How long a process may ignore the probe before we check that it has started at all.
const PROBE_PATIENCE: Duration = Duration::from_secs(3);

pub struct Connect<'a> {
    pub id: SessionId,
    pub address: Address,
    pub secrets: Secrets,
    pub protocol: ProtocolChoice,
    /// The server is known to keep its tasks on disk.
    pub keeps_tasks: bool,
    /// Already counted as rejoined once more.
    pub handle: Option<SessionHandle>,
    pub authorizer: Arc<Authorizer>,
    /// The run that needs the session. Its headers may be the only credentials there are.
    pub caller: Option<&'a Caller>,
    pub listener: Arc<dyn Listener>,
    /// Closes the session when it fires.
    pub shutdown: &'a CancellationToken,
    /// Waits for the server's process to be gone.
    pub children: &'a TaskTracker,
}

/// What the server said about itself.
pub struct Greeting {
    pub modern: bool,
    pub version: String,
    pub raw: Value,
}

impl Greeting {
    /// Such as `tools` or `logging`, and the names of extensions.
    pub fn capability_names(&self) -> Vec<String> {
        let capabilities = &self.raw["capabilities"];
        let names = [capabilities, &capabilities["extensions"]]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|it| it.keys());
        names
            .filter(|name| *name != "extensions")
            .take(50)
            .map(|name| one_line(name, 100))
            .collect()
    }

    pub fn info(&self) -> &Value {
        self.raw
            .get("serverInfo")
            .unwrap_or(&self.raw["_meta"]["io.modelcontextprotocol/serverInfo"])
    }

    pub fn software(&self) -> Option<String> {
        let info = self.info();
        let version = info["version"].as_str().unwrap_or_default();
        Some(one_line(&format!("{} {version}", info["name"].as_str()?), 100))
    }
}

/// Any fault here means that no call was sent.
pub async fn connect(connect: Connect<'_>) -> Result<Arc<Session>, Fault> {
    let caller =
        connect.caller.map(|caller| Caller { timeout: Some(STARTUP.into()), ..caller.clone() });
    let caller = caller.as_ref();
    let mut session = connect.open()?;
    if let (Some(handle), Some(http)) = (&connect.handle, session.link.http()) {
        http.rejoin(handle.id.clone());
        session.greet_legacy(handle.greeting.value()).await?;
        // The roots may have changed while nothing was connected.
        let told = session.clone();
        tokio::spawn(async move { told.roots_changed().await });
        return Ok(session);
    }
    if connect.protocol == ProtocolChoice::Sse {
        return session.initialize_over_sse(caller).await.map(|()| session);
    }
    if connect.protocol != ProtocolChoice::Legacy {
        match session.probe(caller).await {
            Ok(()) => return Ok(session),
            Err(fault) if connect.protocol == ProtocolChoice::Modern => return Err(fault),
            Err(fault) if !session.suggests_legacy(&fault) => return Err(fault),
            Err(fault) if fault.kind == FaultKind::Rejected => {}
            // Some legacy servers exit or hang on a first request that is not `initialize`.
            Err(_) => {
                session.close();
                session = connect.open()?;
            }
        }
    }
    match session.initialize(caller).await {
        // A URL that refuses a POST may be the stream of the old transport.
        Err(fault)
            if fault.kind == FaultKind::Rejected
                && fault.error.rpc_code.is_none()
                && session.link.http().is_some() =>
        {
            let session = connect.open()?;
            match session.initialize_over_sse(caller).await {
                Ok(()) => Ok(session),
                Err(other) if other.kind == FaultKind::Unauthorized => Err(other),
                Err(_) => Err(fault),
            }
        }
        outcome => outcome.map(|()| session),
    }
}

impl Connect<'_> {
    fn open(&self) -> Result<Arc<Session>, Fault> {
        let closed = self.shutdown.child_token();
        let (sender, inbound) = link::inbound_channel();
        let link = match self.address.clone() {
            Address::Url { url, headers } => {
                Http::new(url, headers, self.authorizer.clone(), sender, closed.clone())
                    .map(|http| Link::Http(Arc::new(http)))
            }
            Address::Process { program, args, env, cwd } => {
                let mut command = tokio::process::Command::new(program);
                command.args(args).envs(env);
                if let Some(cwd) = cwd {
                    command.current_dir(cwd);
                }
                link::spawn(command, sender, closed.clone(), self.children)
                    .map(|pipe| Link::Pipe(Arc::new(pipe)))
            }
        };
        Ok(Session::open(Parts {
            id: self.id.clone(),
            link: link.map_err(Fault::unsent)?,
            inbound,
            keeps_tasks: self.keeps_tasks,
            listener: self.listener.clone(),
            secrets: self.secrets.clone(),
            rejoined: self.handle.as_ref().map_or(0, |handle| handle.rejoined),
            closed,
        }))
    }
}

impl Session {
    async fn probe(self: &Arc<Self>, caller: Option<&Caller>) -> Result<(), Fault> {
        let raw = match self.discover(caller).await {
            // Behind a load balancer, one replica may not yet speak what the others do.
            Err(fault)
                if offered_instead(&fault)
                    .is_some_and(|it| it.contains(&MODERN_VERSION.into())) =>
            {
                self.discover(caller).await
            }
            outcome => outcome,
        }?;
        let versions = &raw["supportedVersions"];
        if !versions.as_array().is_some_and(|versions| versions.contains(&MODERN_VERSION.into())) {
            return Err(Fault::rejected(Error::protocol(format!(
                "The server does not offer revision {MODERN_VERSION}."
            ))));
        }
        self.greeting.get_or_init(|| Greeting {
            modern: true,
            version: MODERN_VERSION.to_owned(),
            raw,
        });
        self.watch_lists();
        Ok(())
    }

    async fn discover(self: &Arc<Self>, caller: Option<&Caller>) -> Result<Value, Fault> {
        let mut discovery = self.begin(Request::new(DISCOVER, json!({}), caller)).await?;
        tokio::select! {
            biased;
            reply = discovery.reply() => Ok(reply?.0),
            () = self.proves_alive() => Err(Fault::rejected(Error::protocol("The server ignores server/discover."))),
            () = sleep(STARTUP) => Err(Fault::broken(silence(STARTUP))),
        }
    }

    /// Tells a server that ignores the probe from one that is slow to start: only the first
    /// answers a later request while the probe stays open.
    async fn proves_alive(self: &Arc<Self>) {
        if let Link::Pipe(_) = self.link {
            sleep(PROBE_PATIENCE).await;
            if let Ok(mut ping) = self.begin(Request::new("ping", json!({}), None)).await {
                ping.reply().await.ok();
                return sleep(PROBE_PATIENCE).await;
            }
        }
        std::future::pending().await
    }

    fn suggests_legacy(&self, fault: &Fault) -> bool {
        match fault.kind {
            FaultKind::Rejected => {
                offered_instead(fault).is_none_or(|it| it.iter().any(is_legacy_version))
            }
            _ if self.link.http().is_none() => true,
            // An outage says nothing about the era, and a wrong guess would lose every task.
            kind => kind == FaultKind::Broken && fault.error.code != ErrorCode::Unreachable,
        }
    }

    async fn initialize_over_sse(self: &Arc<Self>, caller: Option<&Caller>) -> Result<(), Fault> {
        if let Some(http) = self.link.http() {
            http.open_old_stream(caller.map_or(&[], |caller| &caller.headers)).await?;
        }
        self.initialize(caller).await
    }

    pub(super) async fn initialize(self: &Arc<Self>, caller: Option<&Caller>) -> Result<(), Fault> {
        let mut capabilities = capabilities();
        capabilities["roots"] = json!({ "listChanged": true });
        capabilities["tasks"] = json!({
            "cancel": {},
            "requests": { "elicitation": { "create": {} }, "sampling": { "createMessage": {} } },
        });
        let params = json!({ "protocolVersion": LEGACY_VERSION, "capabilities": capabilities, "clientInfo": client_info() });
        let exchange =
            async { self.begin(Request::new("initialize", params, caller)).await?.reply().await };
        let (raw, _) =
            timeout(STARTUP, exchange).await.map_err(|_| Fault::broken(silence(STARTUP)))??;
        self.greet_legacy(raw).await?;

        let mut initialized = link::Outgoing::plain(
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        );
        initialized.headers = caller.map(|caller| caller.headers.clone()).unwrap_or_default();
        self.send_briefly(initialized).await?;
        if self.capabilities().get("logging").is_some() {
            // A server that will not log is still a server.
            let level =
                self.ask(Request::new("logging/setLevel", json!({ "level": "debug" }), caller));
            timeout(PROBE_PATIENCE, level).await.ok();
        }
        Ok(())
    }

    async fn greet_legacy(&self, raw: Value) -> Result<(), Fault> {
        let version = &raw["protocolVersion"];
        let Some(version) =
            version.as_str().filter(|_| is_legacy_version(version)).map(str::to_owned)
        else {
            let message =
                format!("The server speaks protocol revision {version}, which Taskwatch does not.");
            return Err(Fault::rejected(Error::protocol(message)));
        };
        self.greeting.get_or_init(|| Greeting { modern: false, version: version.clone(), raw });
        if let Some(http) = self.link.http() {
            http.speak_legacy(version);
            if !http.is_old_sse() {
                http.listen().await;
            }
        }
        Ok(())
    }
}

/// The revisions that a modern server named when it refused ours.
fn offered_instead(fault: &Fault) -> Option<Vec<Value>> {
    let data = fault
        .error
        .detail
        .as_deref()
        .filter(|_| fault.error.rpc_code == Some(UNSUPPORTED_VERSION))?;
    serde_json::from_str::<Value>(data).ok()?["supported"].as_array().cloned()
}

/// Fills in the `_meta` by which every modern request says who is asking.
pub fn introduce(meta: &mut Value, offers_tasks: bool) {
    let mut capabilities = capabilities();
    if offers_tasks {
        capabilities["extensions"] = json!({ "io.modelcontextprotocol/tasks": {} });
    }
    meta["io.modelcontextprotocol/protocolVersion"] = MODERN_VERSION.into();
    meta["io.modelcontextprotocol/clientInfo"] = client_info();
    meta["io.modelcontextprotocol/clientCapabilities"] = capabilities;
}

fn capabilities() -> Value {
    json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} })
}

fn client_info() -> Value {
    json!({ "name": "taskwatch", "title": "Taskwatch", "version": env!("CARGO_PKG_VERSION") })
}

fn is_legacy_version(version: &Value) -> bool {
    ProtocolVersion::KNOWN_VERSIONS
        .iter()
        .any(|known| known.has_initialize() && version == known.as_str())
}
