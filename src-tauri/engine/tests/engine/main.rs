//! The engine through its commands, on a real database. Real servers show that it works, and
//! scripted ones supply the faults.

mod agent_requests;
mod agents;
mod app;
mod backups;
mod calls;
mod connecting;
mod deadlines;
mod drafts;
mod editing;
mod floods;
mod formats;
mod forms;
mod giving_back;
mod handshake;
mod history;
mod import;
mod import_formats;
mod import_launching;
mod inputs;
mod kept;
mod launching;
#[cfg(unix)]
mod leases;
mod limits;
mod listing;
mod offers;
mod policies;
mod question_facts;
mod questions_in_reads;
mod real_servers;
mod recovery;
mod references;
mod repeats;
mod replies;
mod reports;
mod restarts;
mod roots;
mod rules;
mod run_facts;
mod script;
mod storage;
mod tasks;
mod tool_changes;
mod view_facts;
mod wire;
