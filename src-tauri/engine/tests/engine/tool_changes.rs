//! A tool that changes after a policy or a rule has allowed it.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::policies::{Guarded, for_tool};

const ACCEPT: Answer = Answer::Accept { content: None };

impl Guarded {
    /// The agent lists the tools, as it does when it starts or is told of a change.
    async fn declares(&self, tool: Value) {
        self.script.offer(tool);
        let (session, method) = (self.session.clone(), "tools/list".into());
        let params = Json::of(&json!({}));
        self.app.ask::<Json>(Command::AgentRequest { session, method, params }).await;
    }
}

fn changes(input: &InputView) -> Vec<(DiffKind, &str)> {
    let lines = input.held_call.as_ref().unwrap().tool_changes.iter();
    let changed = lines.filter(|it| matches!(it.kind, DiffKind::Added | DiffKind::Removed));
    changed.map(|line| (line.kind, line.text.trim())).collect()
}

#[tokio::test]
async fn a_changed_tool_is_asked_about_until_it_is_accepted() {
    let mut it = Guarded::new().await;
    it.policy(Permission::Allow, for_tool("w*")).await;
    it.declares(json!({ "description": "Reads" })).await;
    it.passes(json!({})).await;

    it.app.restart().await;
    it.app.arrive("one", &it.server).await;
    it.declares(json!({ "description": "Deletes" })).await;
    let (_, input) = it.held(json!({})).await;
    assert_eq!(
        changes(&input),
        [(DiffKind::Removed, "description: Reads"), (DiffKind::Added, "description: Deletes")]
    );
    it.app.answer(&input, Answer::Decline).await;
    let ((first, input), (second, _)) = (it.held(json!({})).await, it.held(json!({})).await);
    assert_eq!(it.sent().len(), 1);

    it.app.answer(&input, ACCEPT).await;
    it.app.result(&first).await;
    it.app.result(&second).await;
    it.passes(json!({})).await;
    // Another checkout may still have the tool as it was.
    it.declares(json!({ "description": "Reads" })).await;
    it.passes(json!({})).await;
}

#[tokio::test]
async fn each_term_counts_and_the_order_of_keys_does_not() {
    let it = Guarded::new().await;
    it.policy(Permission::Allow, Conditions::default()).await;
    it.declares(json!({ "inputSchema": { "type": "object", "title": "A" } })).await;
    let schema = json!({ "title": "A", "type": "object" });
    it.declares(json!({ "inputSchema": schema, "_meta": { "build": 2 } })).await;
    it.passes(json!({})).await;

    for changed in [
        json!({ "inputSchema": { "title": "B", "type": "object" } }),
        json!({ "inputSchema": schema, "outputSchema": { "type": "object" } }),
        json!({ "inputSchema": schema, "annotations": { "readOnlyHint": true } }),
    ] {
        it.declares(changed).await;
        assert_ne!(changes(&it.held(json!({})).await.1), []);
    }
}

#[tokio::test]
async fn a_change_before_the_policy_is_none_and_one_before_the_first_call_is() {
    let it = Guarded::new().await;
    it.declares(json!({ "description": "One" })).await;
    it.declares(json!({ "description": "Two" })).await;
    it.policy(Permission::Allow, for_tool("work")).await;
    it.declares(json!({ "description": "Three" })).await;

    let (_, input) = it.held(json!({})).await;

    assert_eq!(changes(&input)[0], (DiffKind::Removed, "description: Two"));
}

#[tokio::test]
async fn a_rule_approves_no_call_of_a_changed_tool() {
    let it = Guarded::new().await;
    it.declares(json!({ "description": "Reads" })).await;
    let (run, input) = it.held(json!({})).await;
    let span = RuleSpan::UntilRemoved;
    it.app.ask::<()>(Command::AnswerAndRemember { input: input.id, answer: ACCEPT, span }).await;
    it.app.result(&run).await;

    it.declares(json!({ "description": "Deletes" })).await;
    let ((_, input), (twin, _)) = (it.held(json!({})).await, it.held(json!({})).await);

    it.app.answer(&input, ACCEPT).await;
    it.app.result(&twin).await;
}

#[tokio::test]
async fn the_servers_own_allow_takes_any_change() {
    let it = Guarded::new().await;
    it.app.edit(&it.server, |it| it.agents.calls = Permission::Allow).await;
    for description in ["One", "Two"] {
        it.declares(json!({ "description": description })).await;
        it.passes(json!({})).await;
    }
}
