//! A run as one masked document, to attach to a bug report.

use derive_new::new;
use serde_json::{Map, Value, json};

use super::markdown;
use crate::model::{
    Error, Event, Json, Origin, RecordedFrame, Result, Run, RunId, Secrets, Seq, SignIn,
};
use crate::runs::Runs;
use crate::servers::{
    GRANT_SLOT, Keyring, mask_document, secrets_in_document, secrets_in_headers, secrets_of_server,
};
use crate::sessions::Sessions;
use crate::store::Store;
use crate::workers::blocking;

/// The fields of our own types that hold JSON as text.
const EMBEDDED: [&str; 4] = ["arguments", "body", "result", "schema"];

#[derive(new)]
pub struct Exports {
    store: Store,
    sessions: Sessions,
    runs: Runs,
    keyring: Keyring,
}

impl Exports {
    pub async fn as_json(&self, id: &RunId) -> Result<String> {
        self.export(id, |run, recorded, secrets| {
            let mut document = document(run, recorded, |event| json!(event.kind));
            mask_document(&mut document, secrets);
            format!("{document:#}")
        })
        .await
    }

    pub async fn as_markdown(&self, id: &RunId) -> Result<String> {
        self.export(id, |run, recorded, secrets| {
            // An answer's fields stay beside its words, since one that is named like a secret has that
            // value masked everywhere.
            let mut document = document(run, recorded, |event| {
                let mut fields = json!(event.kind);
                fields["text"] = event.kind.describe().into();
                fields
            });
            mask_document(&mut document, secrets);
            markdown::write(run, &document)
        })
        .await
    }

    async fn export(
        &self,
        id: &RunId,
        write: fn(&Run, &Recorded, Secrets) -> String,
    ) -> Result<String> {
        let run = self.runs.get(id).await?;
        let secrets = self.secrets_to_mask(&run).await.map_err(|error| Error {
            message: format!(
                "Nothing was exported, since its secrets could not be masked. {error}"
            ),
            ..error
        })?;
        let wanted = run.clone();
        let recorded = self.store.browse(move |store| {
            let events = all_pages(|after| store.run_events(&wanted.id, after))?;
            let log = all_pages(|after| store.run_log(&wanted, after))?;
            let frames = store.frames(&wanted.id, None)?;
            Ok(Recorded { result: store.result(&wanted.id)?, events, log, frames })
        });
        let recorded = recorded.await?;
        blocking(move || Ok(write(&run, &recorded, secrets))).await
    }

    /// Every secret that the server was given, since it could have echoed one in a result.
    async fn secrets_to_mask(&self, run: &Run) -> Result<Secrets> {
        let mut secrets =
            secrets_in_headers(run.options.headers.clone(), self.keyring.vault(&run.id)).await?;
        let Ok(slot) = self.sessions.of_person(&run.target.server) else { return Ok(secrets) };
        secrets.extend(&secrets_of_server(&self.keyring, &slot.server()).await?);
        if let Some(origin) = &run.origin {
            secrets.extend(
                &secrets_of_server(&self.keyring, &slot.server().for_agent_in(&origin.folder))
                    .await?,
            );
        }
        for slot in self.sessions.of_agent(&run.target.session).iter().chain([&slot]) {
            slot.saved().handle.inspect(|handle| secrets.add(&handle.id));
        }
        if slot.authorizer().state() == SignIn::In {
            let grant = self.keyring.vault(&run.target.server).find(GRANT_SLOT).await?;
            secrets.extend(&secrets_in_document(&grant.unwrap_or_default()));
        }
        Ok(secrets)
    }
}

fn all_pages<E>(read: impl Fn(Option<Seq>) -> Result<Vec<Event>, E>) -> Result<Vec<Event>, E> {
    let mut events: Vec<Event> = Vec::new();
    loop {
        match read(events.last().map(|event| event.seq))? {
            page if page.is_empty() => return Ok(events),
            page => events.extend(page),
        }
    }
}

struct Recorded {
    result: Option<Json>,
    events: Vec<Event>,
    log: Vec<Event>,
    frames: Vec<RecordedFrame>,
}

fn document(run: &Run, recorded: &Recorded, fields: fn(&Event) -> Value) -> Value {
    let (call, outcome, options) = (run.call.as_ref(), run.outcome(), &run.options);
    let headers: Map<_, _> =
        options.headers.iter().map(|it| (it.name.clone(), it.value.clone().into())).collect();
    let error = outcome.and_then(|outcome| outcome.error.as_ref());
    let agent =
        |it: &Origin| json!({ "client": it.client, "folder": it.folder, "traceId": it.trace_id });
    let event = |event: &Event| timed_entry(event.at.0, fields(event));
    json!({
        "taskwatch": env!("CARGO_PKG_VERSION"),
        "id": run.id,
        "server": run.target.server_name,
        "tool": call.map(|call| &call.tool),
        "arguments": call.map(|call| call.arguments.value()),
        "originalArguments": run.original_arguments().map(|it| it.value()),
        "state": run.state(),
        "createdAt": run.created_at,
        "endedAt": outcome.map(|outcome| outcome.at),
        "taskId": run.task.as_ref().map(|task| &task.id),
        "statusMessage": run.status_message,
        "progress": run.progress,
        "agent": run.origin.as_ref().map(agent),
        "context": options.context.as_ref().map(Json::value),
        "headers": headers,
        "limits": options.limits,
        "result": recorded.result.as_ref().map(Json::value),
        "error": error,
        "warnings": run.warnings,
        "timeline": recorded.events.iter().map(event).collect::<Value>(),
        "log": recorded.log.iter().map(event).collect::<Value>(),
        "wire": recorded.frames.iter().map(|it| timed_entry(it.at.0, json!(it.frame))).collect::<Value>(),
    })
}

/// One entry of a list: its time, and then its fields.
fn timed_entry(at: i64, mut fields: Value) -> Value {
    parse_embedded(&mut fields);
    let fields = fields.as_object_mut().map(std::mem::take).unwrap_or_default();
    [("at".to_owned(), at.into())].into_iter().chain(fields).collect::<Map<_, _>>().into()
}

fn parse_embedded(ours: &mut Value) {
    for (name, field) in ours.as_object_mut().into_iter().flatten() {
        match field.as_str().filter(|_| EMBEDDED.contains(&name.as_str())) {
            Some(text) => *field = serde_json::from_str(text).unwrap_or_default(),
            None => parse_embedded(field),
        }
    }
}
