//! Policies at work on agents' calls, and what the person can do with a held one.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

/// A server that asks about every call, with an agent on it.
pub struct Guarded {
    pub app: App,
    pub script: Script,
    pub server: ServerId,
    pub session: SessionId,
}

impl Guarded {
    pub async fn new() -> Self {
        let (app, script, server) = with(Script::http(Era::Modern).await).await;
        script.on("tools/call", |call| call.reply(text("done")));
        app.edit(&server, |it| it.agents.calls = Permission::Ask).await;
        Self { session: app.arrive("one", &server).await, app, script, server }
    }

    pub async fn call(&self, arguments: Value) -> RunId {
        self.app.agent_calls(&self.session, arguments).await.id
    }

    pub async fn held(&self, arguments: Value) -> (RunId, InputView) {
        let run = self.call(arguments).await;
        (run.clone(), self.app.input(&run).await)
    }

    pub async fn passes(&self, arguments: Value) -> RunId {
        let run = self.call(arguments).await;
        self.app.result(&run).await;
        run
    }

    pub async fn policy(&self, permission: Permission, conditions: Conditions) -> PolicyId {
        self.app.add_policy(&self.server, permission, conditions).await
    }

    pub fn sent(&self) -> Vec<Value> {
        self.script.seen("tools/call").iter().map(|it| it.params()["arguments"].clone()).collect()
    }

    async fn deciders(&self, run: &RunId) -> Vec<(Permission, Option<PolicyId>)> {
        let decider = |event| match event {
            EventKind::Decided { permission, policy, .. } => Some((permission, policy)),
            _ => None,
        };
        self.app.events(run).await.into_iter().filter_map(decider).collect()
    }
}

impl App {
    pub async fn add_policy(
        &self,
        server: &ServerId,
        permission: Permission,
        conditions: Conditions,
    ) -> PolicyId {
        let adding = Command::AddPolicy { server: server.clone(), permission, conditions };
        self.ask::<PolicyView>(adding).await.policy.id
    }

    async fn policies(&self) -> Vec<PolicyView> {
        self.ask(Command::ListPolicies).await
    }
}

pub fn for_tool(glob: &str) -> Conditions {
    Conditions { tool: Some(glob.into()), ..Conditions::default() }
}

fn when(pointer: &str, test: ArgumentTest, value: &str) -> Conditions {
    let condition = ArgumentCondition { pointer: pointer.into(), test, value: value.into() };
    Conditions { arguments: vec![condition], ..for_tool("work") }
}

fn on_database(glob: &str) -> Conditions {
    when("/db", ArgumentTest::Glob, glob)
}

#[tokio::test]
async fn the_timeline_names_the_policy_that_decided_and_the_policy_its_last_use() {
    let mut it = Guarded::new().await;
    let allows = it.policy(Permission::Allow, on_database("staging")).await;
    let denies = it.policy(Permission::Deny, on_database("prod*")).await;
    it.policy(Permission::Deny, for_tool("unused")).await;
    assert_eq!(it.policy(Permission::Allow, on_database("staging")).await, allows);

    let allowed = it.passes(json!({ "db": "staging" })).await;
    let denied = it.call(json!({ "db": "production" })).await;
    assert_has(&it.app.error(&denied, RunState::Failed).await, "work, when /db is prod*");
    let (doubtful, input) = it.held(json!({ "db": { "name": "production" } })).await;
    assert_has(input.held_call.unwrap().reason.as_ref().unwrap(), "cannot judge");

    assert_eq!(it.sent(), [json!({ "db": "staging" })]);
    it.app.restart().await;
    assert_eq!(it.deciders(&allowed).await, [(Permission::Allow, Some(allows))]);
    assert_eq!(it.deciders(&denied).await, [(Permission::Deny, Some(denies.clone()))]);
    assert_eq!(it.deciders(&doubtful).await, [(Permission::Ask, Some(denies))]);
    let policies = it.app.policies().await;
    assert_eq!(
        Vec::from_iter(policies.iter().map(|it| it.last_used_at.is_some())),
        [true, true, false]
    );
    it.app.ask::<()>(Command::RemoveServer { server: it.server.clone(), force: true }).await;
    assert_eq!(it.app.policies().await, []);
}

#[tokio::test]
async fn a_changed_policy_or_setting_decides_the_calls_that_wait() {
    let it = Guarded::new().await;
    let asks = it.policy(Permission::Ask, on_database("asked")).await;
    let mut held = BTreeMap::new();
    for name in ["staging", "prod", "asked", "other"] {
        held.insert(name, it.held(json!({ "db": name })).await);
    }

    it.policy(Permission::Allow, on_database("staging")).await;
    it.app.result(&held["staging"].0).await;
    it.policy(Permission::Deny, on_database("prod")).await;
    it.app.ends(&held["prod"].0, RunState::Failed).await;
    it.app.edit(&it.server, |it| it.agents.calls = Permission::Allow).await;
    it.app.result(&held["other"].0).await;
    assert_eq!(it.deciders(&held["other"].0).await, [(Permission::Allow, None)]);
    assert_eq!(it.app.inputs().await, [held["asked"].1.clone()]);

    it.app.ask::<PolicyView>(Command::RemovePolicy { prefix: asks.0[..8].into() }).await;
    it.app.result(&held["asked"].0).await;
    assert_eq!(it.sent(), ["staging", "other", "asked"].map(|name| json!({ "db": name })));
}

#[tokio::test]
async fn a_policy_that_comes_while_a_call_is_judged_counts() {
    let it = Guarded::new().await;
    it.script.hold("tools/list");
    it.policy(Permission::Allow, for_tool("*")).await;
    let run = it.call(json!({})).await;
    let listing = it.script.next("tools/list").await;

    it.policy(Permission::Deny, for_tool("work")).await;
    listing.reply(json!({ "tools": [{ "name": "work" }] }));

    it.app.ends(&run, RunState::Failed).await;
    assert_eq!(it.sent(), [] as [Value; 0]);
}

#[tokio::test]
async fn a_call_is_held_while_its_server_is_away_unless_a_change_of_its_tool_would_matter() {
    let it = Guarded::new().await;
    it.script.on("tools/list", |listing| listing.status(503, &[], ""));
    let (run, input) = it.held(json!({})).await;
    assert_eq!(input.held_call.as_ref().unwrap().tool, None);

    it.policy(Permission::Allow, on_database("staging")).await;
    it.app.ends(&it.call(json!({ "db": "staging" })).await, RunState::Failed).await;

    it.app.answer(&input, Answer::Accept { content: None }).await;
    it.app.ends(&run, RunState::Failed).await;
    assert_eq!(it.sent(), [] as [Value; 0]);
}

#[cfg(unix)]
#[tokio::test]
async fn read_only_goes_by_the_tools_hint_and_folders_by_the_disk() {
    let it = Guarded::new().await;
    it.script.offer(json!({ "annotations": { "readOnlyHint": true } }));
    let project = it.app.path("project");
    std::os::unix::fs::symlink(it.app.path(""), project.join("out")).unwrap();
    std::os::unix::fs::symlink(&project, it.app.path("link")).unwrap();
    let under = when("/path", ArgumentTest::Under, project.to_str().unwrap());
    it.policy(
        Permission::Allow,
        Conditions { read_only: true, folder: Some(it.app.path("link")), ..under },
    )
    .await;

    it.passes(json!({ "path": project.join("new/file") })).await;
    it.held(json!({ "path": project.join("out/taskwatch.db") })).await;
    it.held(json!({ "path": project.join("../taskwatch.db") })).await;
}

#[tokio::test]
async fn an_edited_call_goes_out_as_edited_and_both_versions_are_kept() {
    let mut it = Guarded::new().await;
    it.script.offer(json!({ "description": "Migrates", "inputSchema": { "required": ["db"] } }));
    let (run, input) = it.held(json!({ "db": "prod" })).await;
    let tool = input.held_call.as_ref().unwrap().tool.as_ref().unwrap();
    assert_eq!(tool.description.as_deref(), Some("Migrates"));
    assert_eq!(input.origin.as_ref().unwrap().client, "coder");

    let edit = |arguments: &str| Answer::Edit { arguments: arguments.into() };
    for (arguments, cause) in [("{}", "do not fit the tool"), ("[]", "JSON object")] {
        let answering = Command::Answer { input: input.id.clone(), answer: edit(arguments) };
        assert_has(&it.app.refusal(answering).await.message, cause);
    }
    let edited = json!({ "db": "staging", "id": u64::MAX });
    it.app.answer(&input, edit(&edited.to_string())).await;
    it.app.result(&run).await;
    let (unedited, input) = it.held(json!({ "db": "a", "n": 1 })).await;
    it.app.answer(&input, edit(r#"{ "n": 1, "db": "a" }"#)).await;
    it.app.result(&unedited).await;

    it.app.restart().await;
    assert_eq!(it.sent()[0], edited);
    let detail = it.app.detail(&run).await;
    assert_eq!(detail.call.unwrap().arguments.value(), edited);
    assert_eq!(detail.original_arguments.unwrap().value(), json!({ "db": "prod" }));
    assert_has(&detail.summary.arguments_preview, "db staging");
    assert_eq!(it.app.detail(&unedited).await.original_arguments, None);
    let search = RunFilter { search: Some("staging".into()), ..RunFilter::default() };
    assert_eq!(it.app.list(search).await, [run]);
}

#[tokio::test]
async fn a_policy_made_from_a_held_call_is_tried_first_and_keeps_the_edit() {
    let it = Guarded::new().await;
    it.app.result(&it.app.run(&it.server, "work", json!({ "db": "staging" })).await).await;
    let (twin, _) = it.held(json!({ "db": "staging" })).await;
    it.held(json!({ "db": "prod" })).await;
    let (run, input) = it.held(json!({ "db": "staging", "all": true })).await;
    let (input, arguments) = (input.id, json!({ "db": "staging" }).to_string());

    let suggesting = Command::SuggestPolicy { input: input.clone(), arguments: arguments.clone() };
    let conditions = it.app.ask::<PolicySuggestion>(suggesting).await.conditions;
    assert_eq!(conditions, on_database("staging"));
    let trying = Command::TryPolicy { input: input.clone(), conditions: conditions.clone() };
    assert_eq!(it.app.ask::<PolicyTrial>(trying).await, PolicyTrial { calls: 3, allowed: 2 });

    let answer = Answer::Edit { arguments };
    let approving = |conditions| Command::ApproveAndAllow {
        input: input.clone(),
        answer: answer.clone(),
        conditions,
    };
    it.app.refusal(approving(on_database("["))).await;
    assert_eq!(it.app.state(&run).await, RunState::NeedsInput);
    it.app.ask::<()>(approving(conditions)).await;
    it.app.result(&run).await;
    it.app.result(&twin).await;
    assert_eq!(it.sent(), vec![json!({ "db": "staging" }); 3]);
}

#[tokio::test]
async fn a_rule_for_a_call_is_named_in_the_timeline_and_yields_to_a_deny() {
    let it = Guarded::new().await;
    let (_, input) = it.held(json!({})).await;
    let (answer, span) = (Answer::Accept { content: None }, RuleSpan::UntilRemoved);
    it.app.ask::<()>(Command::AnswerAndRemember { input: input.id, answer, span }).await;

    let run = it.passes(json!({})).await;

    let rule = it.app.library().await.rules.remove(0).id;
    let is_by_rule = |event: &EventKind| matches!(event, EventKind::Answered { rule: Some(id), .. } if *id == rule);
    assert!(it.app.events(&run).await.iter().any(is_by_rule));
    let uses: BTreeMap<RuleId, Timestamp> = it.app.ask(Command::ListRuleUses).await;
    assert_eq!(Vec::from_iter(uses.keys()), [&rule]);
    it.policy(Permission::Deny, for_tool("work")).await;
    it.app.ends(&it.call(json!({})).await, RunState::Failed).await;
}
