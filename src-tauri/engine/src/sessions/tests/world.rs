//! The real sessions, beside a plain count of who should be holding what.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use proptest::sample::Index;
use taskwatch_testkit::LONGEST_WAIT;
use tempfile::TempDir;

use crate::clock::Clock;
use crate::feed::Feed;
use crate::mcp::{Authorizer, GrantStore, MemoryDialer, MemoryProcess, Startup};
use crate::model::*;
use crate::servers::{Folders, Keyring, endpoint_id};
use crate::sessions::{Holder, Lease, Need, Services, Sessions};
use crate::store::{Change, Store};
use crate::workers::Workers;

pub const SERVERS: usize = 2;
/// Agent `n` uses server `n % SERVERS`.
pub const AGENTS: usize = 3;

#[derive(Debug, Clone)]
pub enum Step {
    Request(Owner),
    Run(Owner),
    /// One that is not awaited goes on during the next steps.
    Connect {
        lease: Index,
        is_awaited: bool,
    },
    Release(Index),
    LeaveTask(Index),
    DeleteLeftTask(Index),
    AgentArrives(usize),
    AgentLeaves(usize),
    /// Adds a new server in the place of one that was removed.
    Edit(usize, Edit),
    Remove(usize),
    ProcessExits(Index),
    Pause,
}

#[derive(Debug, Clone, Copy)]
pub enum Owner {
    Person(usize),
    Agent(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Edit {
    Name,
    Variables,
    /// Between two addresses, so that an earlier session is come back to.
    Arguments,
}

/// A session and a version of its server's settings: what a process is started for.
type Home = (SessionId, u32);

#[derive(Default, Clone, Copy)]
struct Place {
    /// How many servers have been removed from it.
    removals: u32,
    is_saved: bool,
    address: u32,
    version: u32,
}

struct Held {
    lease: Lease,
    home: Home,
    server: (usize, ServerId),
    run: Option<Run>,
}

pub struct World {
    sessions: Sessions,
    dialer: Arc<MemoryDialer>,
    places: [Place; SERVERS],
    present_agents: HashSet<usize>,
    held: Vec<Held>,
    left_tasks: Vec<(RunId, Home, usize)>,
    /// By their order of starting, the processes that have been without a lease.
    released: HashSet<usize>,
    outlived_owner: HashSet<usize>,
    _folder: TempDir,
}

impl World {
    pub fn new(startups: Vec<Startup>) -> Self {
        let (folder, mut startups) = (TempDir::new().unwrap(), startups.into_iter().cycle());
        let dialer = Arc::new(MemoryDialer::new(move |_, _| startups.next().unwrap()));
        let sessions = Sessions::new(Services {
            store: Store::open(folder.path(), &|_| {}).unwrap(),
            feed: Feed::default(),
            workers: Workers::on_current_runtime(),
            clock: Clock::system(),
            keyring: Keyring::new(|| panic!("no server here has a secret")),
            folders: Folders::system(),
            dialer: dialer.clone(),
            keepers: taskwatch_keeper::Keepers::of(folder.path()),
            sample: None,
            observer: OnceLock::new(),
        });
        let mut world = Self {
            sessions,
            dialer,
            places: Default::default(),
            present_agents: HashSet::new(),
            held: Vec::new(),
            left_tasks: Vec::new(),
            released: HashSet::new(),
            outlived_owner: HashSet::new(),
            _folder: folder,
        };
        (0..SERVERS).for_each(|place| world.edit(place, Edit::Name));
        world
    }

    pub async fn take(&mut self, step: Step) {
        match step {
            Step::Request(owner) => self.lease(owner, false),
            Step::Run(owner) => self.lease(owner, true),
            Step::Connect { lease, is_awaited } if !self.held.is_empty() => {
                let connecting = lease.get(&self.held).lease.connect(None, Need::Now);
                if is_awaited {
                    drop(tokio::time::timeout(LONGEST_WAIT, connecting).await.unwrap());
                } else {
                    drop(connecting.now_or_never());
                }
            }
            Step::Release(lease) if !self.held.is_empty() => {
                self.held.remove(lease.index(self.held.len()));
            }
            Step::LeaveTask(lease) if !self.held.is_empty() => {
                let held = self.held.remove(lease.index(self.held.len()));
                self.leave_task(held);
            }
            Step::DeleteLeftTask(task) if !self.left_tasks.is_empty() => {
                let (run, ..) = self.left_tasks.remove(task.index(self.left_tasks.len()));
                self.sessions.release_left_task(&run);
            }
            Step::AgentArrives(agent) => self.admit(agent).await,
            Step::AgentLeaves(agent) => {
                self.sessions.release_agent(&self.home(Owner::Agent(agent)).0);
                self.present_agents.remove(&agent);
            }
            Step::Edit(place, edit) => self.edit(place, edit),
            Step::Remove(place) if self.places[place].is_saved => self.remove(place),
            Step::ProcessExits(process) => {
                let processes = self.dialer.processes();
                processes.get(process.index(processes.len().max(1))).inspect(|it| it.exit());
            }
            _ => tokio::time::sleep(Duration::from_millis(1)).await,
        }
    }

    pub fn check(&mut self) {
        let (owned, borrowed) = (self.owned_homes(), self.borrowed_homes());
        let mut running = HashMap::new();
        for (number, process) in self.dialer.processes().iter().enumerate() {
            let home = home_of(process);
            if process.has_exited() {
                continue;
            } else if !owned.contains(&home) && !borrowed.contains(&home) {
                self.released.insert(number);
            } else if !owned.contains(&home) && !process.is_ended() {
                self.outlived_owner.insert(number);
            }
            let is_released = self.released.contains(&number);
            assert_eq!(process.is_ended(), is_released, "process {number}, of {home:?}");
            if !is_released {
                assert_eq!(running.insert(home, number), None, "two processes in one slot");
            }
        }
        // A left task counts while its process is connected, and an exit takes a moment to notice.
        if !self.held.is_empty() || self.left_tasks.is_empty() {
            assert_eq!(self.sessions.holds_work(), !self.held.is_empty());
        }
    }

    pub fn processes_released(&self) -> usize {
        self.released.len()
    }

    pub fn processes_that_outlived_their_owner(&self) -> usize {
        self.outlived_owner.len()
    }

    /// With every lease gone, nothing is left even before a quit.
    pub async fn end(mut self) {
        self.held.clear();
        for place in 0..SERVERS {
            self.take(Step::Remove(place)).await;
            self.check();
        }
        assert!(self.dialer.processes().iter().all(MemoryProcess::is_ended));
        assert!(self.sessions.table.lock().all_slots().is_empty());
        let Services { workers, store, .. } = &*self.sessions.services;
        tokio::time::timeout(LONGEST_WAIT, workers.quit(crate::model::Quit::EndWork))
            .await
            .unwrap();
        store.close().await;
    }

    fn lease(&mut self, owner: Owner, is_for_run: bool) {
        let (place, home) = (place_of(owner), self.home(owner));
        let (lease, exists) = match owner {
            Owner::Person(_) => {
                let lease = self.sessions.lease_for_person(&self.server(place).id);
                (lease, self.places[place].is_saved)
            }
            Owner::Agent(_) => {
                let homes = self.owned_homes().into_iter().chain(self.borrowed_homes());
                let is_leased = homes.into_iter().any(|(session, _)| session == home.0);
                (self.sessions.lease_for_agent(&home.0), is_leased)
            }
        };
        assert_eq!(lease.is_ok(), exists, "a session exists while it has a lease");
        let Ok(mut lease) = lease else { return };
        let (target, options) = (lease.slot().target(), RunOptions::default());
        let run = is_for_run.then(|| Run::new(random_id(), target, None, options, Timestamp(0)));
        if let Some(run) = &run {
            lease = self.sessions.lease_for_run(run, Holder::Run(run.id.clone())).unwrap();
        }
        self.held.push(Held { lease, home, server: (place, self.server(place).id), run });
    }

    fn leave_task(&mut self, Held { lease, home, server: (place, server), run }: Held) {
        let Some(run) = run else { return };
        let task = Task {
            id: "task".into(),
            generation: None,
            expires_at: None,
            poll_interval: None,
            home: TaskHome::Process,
        };
        let run = Run { task: Some(task), ..run.settled_as(RunState::HandedOff) };
        self.sessions.keep_left_task(&run, &lease);
        if server == self.server(place).id {
            self.left_tasks.push((run.id, home, place));
        }
    }

    async fn admit(&mut self, number: usize) {
        let owner = Owner::Agent(number);
        let (session, server) = (self.home(owner).0, self.server(place_of(owner)).id);
        let agent = Agent { client: "coder".into(), folder: "/".into(), roots: Vec::new() };
        let admitted = self.sessions.admit_agent(&session, &server, agent, Environment::default());
        assert_eq!(admitted.await.is_ok(), self.places[place_of(owner)].is_saved);
        self.present_agents.extend(self.places[place_of(owner)].is_saved.then_some(number));
    }

    fn edit(&mut self, number: usize, edit: Edit) {
        let place = &mut self.places[number];
        place.is_saved = true;
        place.version += u32::from(edit != Edit::Name);
        place.address ^= u32::from(edit == Edit::Arguments);
        let server = self.server(number);
        let saved = SavedSession {
            id: self.home(Owner::Person(number)).0,
            server: server.id.clone(),
            endpoint: endpoint_id(&server.settings),
            handle: None,
            agent: None,
        };
        self.sessions.services.store.defer(Change::Server(server.clone().into()));
        let authorizer = Authorizer::new(Box::new(NoGrant), false);
        assert!(
            self.sessions.set_server(&server, saved, &authorizer, edit != Edit::Name).is_empty()
        );
    }

    fn remove(&mut self, place: usize) {
        self.sessions.remove_server(&self.server(place).id);
        self.places[place] =
            Place { removals: self.places[place].removals + 1, ..Place::default() };
        self.present_agents.retain(|agent| place_of(Owner::Agent(*agent)) != place);
        self.left_tasks.retain(|(.., other)| *other != place);
    }

    fn server(&self, number: usize) -> Server {
        let Place { removals, address, version, .. } = self.places[number];
        let env = vec![Setting::new("VERSION", version.to_string()), Setting::new("PATH", "/bin")];
        let args = vec![address.to_string()];
        let transport = Transport::Stdio { command: "sh".into(), args, env, cwd: None };
        let settings = ServerSettings::new(random_id::<String>(), transport);
        Server { id: format!("server-{number}-{removals}").as_str().into(), settings }
    }

    /// Where the owner's new work goes.
    fn home(&self, owner: Owner) -> Home {
        let Place { removals, address, version, .. } = self.places[place_of(owner)];
        let session = match owner {
            Owner::Person(place) => format!("person-{place}-{removals}-{address}"),
            Owner::Agent(agent) => format!("agent-{agent}-{removals}"),
        };
        (session.as_str().into(), version)
    }

    fn owned_homes(&self) -> HashSet<Home> {
        let people = (0..SERVERS).filter(|place| self.places[*place].is_saved).map(Owner::Person);
        let agents = self.present_agents.iter().copied().map(Owner::Agent);
        people.chain(agents).map(|owner| self.home(owner)).collect()
    }

    fn borrowed_homes(&self) -> HashSet<Home> {
        let left = self.left_tasks.iter().map(|(_, home, _)| home);
        self.held.iter().map(|held| &held.home).chain(left).cloned().collect()
    }
}

fn place_of(owner: Owner) -> usize {
    match owner {
        Owner::Person(place) => place,
        Owner::Agent(agent) => agent % SERVERS,
    }
}

fn home_of(process: &MemoryProcess) -> Home {
    let Address::Process { env, .. } = &process.address else { panic!("it is on stdio") };
    let (_, version) = env.iter().find(|(name, _)| name == "VERSION").unwrap();
    (process.session.clone(), version.parse().unwrap())
}

struct NoGrant;

impl GrantStore for NoGrant {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>> {
        std::future::ready(Ok(None)).boxed()
    }

    fn save(&self, _: Option<String>) -> BoxFuture<'_, Result<()>> {
        unreachable!("nobody signs in to a process")
    }

    fn show(&self, _: SignIn) {}
}
