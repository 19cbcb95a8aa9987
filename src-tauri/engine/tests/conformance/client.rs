//! The client under test: the engine, and a person who calls every tool, accepts every form as
//! it stands, and signs in when asked.

use std::process::ExitCode;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_engine::{Config, Engine};
use taskwatch_testkit::eventually;

/// How often the person is willing to sign in.
const MOST_SIGN_INS: u32 = 3;

struct Person {
    engine: Engine,
    server: ServerId,
    sign_ins: u32,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(url: &str) -> ExitCode {
    let context = std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::start(Config {
        data_dir: folder.path().into(),
        keeper: (env!("CARGO_BIN_EXE_keeper-for-tests").into(), Vec::new()),
        sample_server: None,
        on_migration: None,
    })
    .await
    .unwrap();
    let outcome = play(&engine, url, &serde_json::from_str(&context).unwrap_or_default()).await;
    engine.shutdown(Quit::EndWork).await;
    ExitCode::from(u8::from(outcome.inspect_err(|error| eprintln!("{error:?}")).is_err()))
}

async fn play(engine: &Engine, url: &str, context: &Value) -> Result<()> {
    let mut settings =
        ServerSettings::new("suite", Transport::Http { url: url.into(), headers: vec![] });
    settings.oauth = OAuthSettings {
        client_id: text_at(context, "client_id"),
        client_secret: text_at(context, "client_secret"),
        client_metadata_url: Some("https://conformance-test.local/client-metadata.json".into()),
        ..OAuthSettings::default()
    };
    let server = ask::<ServerView>(engine, Command::SaveServer { id: None, settings }).await?.id;
    let mut person = Person { engine: engine.clone(), server, sign_ins: 0 };

    let tools = person.list_tools().await?;
    let calls: Vec<(String, Value)> = match context["toolCalls"].as_array() {
        Some(calls) => calls
            .iter()
            .map(|call| (text_at(call, "name").unwrap(), call["arguments"].clone()))
            .collect(),
        None => tools.iter().map(|tool| (tool.name.clone(), arguments_for(tool, &tools))).collect(),
    };
    for (tool, arguments) in calls {
        person.call(tool, &arguments).await?;
    }
    Ok(())
}

/// Something for each required argument. One scenario wants the first tool's schema echoed.
fn arguments_for(tool: &Tool, tools: &[Tool]) -> Value {
    let schema = tool.input_schema.value();
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let value = |name: &str| match schema["properties"][name]["type"].as_str() {
        Some("number" | "integer") => json!(2),
        Some("boolean") => json!(true),
        Some("object") => tools[0].input_schema.value(),
        _ => json!("text"),
    };
    Value::Object(required.map(|name| (name.to_owned(), value(name))).collect())
}

/// Nothing where the form has defaults, and otherwise a yes to every field.
fn fill_in(input: &InputView) -> Option<String> {
    let schema = input.request.value()["requestedSchema"].take();
    let fields = schema["properties"].as_object().cloned().unwrap_or_default();
    let has_defaults = fields.values().any(|field| field.get("default").is_some());
    let yes = || {
        Value::Object(fields.keys().map(|name| (name.clone(), true.into())).collect()).to_string()
    };
    (!has_defaults).then(yes)
}

impl Person {
    async fn list_tools(&mut self) -> Result<Vec<Tool>> {
        loop {
            match ask(&self.engine, Command::ListTools { server: self.server.clone() }).await {
                Err(error) if error.code == ErrorCode::Unauthorized => self.sign_in().await?,
                outcome => return outcome,
            }
        }
    }

    async fn call(&mut self, tool: String, arguments: &Value) -> Result<()> {
        let id: RunId = random_id();
        let run = NewRun {
            id: id.clone(),
            server: self.server.clone(),
            tool,
            arguments: arguments.to_string(),
            options: RunOptions::default(),
            task: TaskPreference::Prefer,
            task_ttl: None,
            again: None,
        };
        ask::<RunSummary>(&self.engine, Command::StartRun { run }).await?;
        loop {
            let run = eventually("the run to end or need the person", async || {
                let run = ask::<RunDetail>(&self.engine, Command::GetRun { run: id.clone() })
                    .await
                    .ok()?
                    .summary;
                let server: ServerView =
                    ask(&self.engine, Command::FindServer { name: "suite".into() }).await.ok()?;
                let is_at_work = matches!(run.state, RunState::Starting | RunState::Working);
                (!is_at_work || (run.hold.is_some() && server.sign_in == SignIn::Needed))
                    .then_some(run)
            });
            match run.await {
                RunSummary { outcome: Some(outcome), .. } => {
                    outcome.error.iter().for_each(|error| eprintln!("{error:?}"));
                    return Ok(());
                }
                RunSummary { hold: Some(_), .. } => self.sign_in().await?,
                _ => {
                    for input in ask::<Vec<InputView>>(&self.engine, Command::ListInputs).await? {
                        let answer = Answer::Accept { content: fill_in(&input) };
                        ask::<()>(&self.engine, Command::Answer { input: input.id, answer })
                            .await?;
                    }
                }
            }
        }
    }

    /// The suite's issuers approve at once, so the browser only has to follow redirects.
    async fn sign_in(&mut self) -> Result<()> {
        self.sign_ins += 1;
        if self.sign_ins > MOST_SIGN_INS {
            return Err(Error::conflict("The server keeps asking for a sign-in."));
        }
        let url: String =
            ask(&self.engine, Command::BeginSignIn { server: self.server.clone() }).await?;
        reqwest::get(url).await.map_err(|cause| Error::internal(&cause))?;
        ask(&self.engine, Command::AwaitSignIn { server: self.server.clone() }).await
    }
}

async fn ask<T: DeserializeOwned>(engine: &Engine, command: Command) -> Result<T> {
    let reply = engine.execute(command).await?;
    Ok(serde_json::from_value(json!(reply)["value"].take()).unwrap())
}
