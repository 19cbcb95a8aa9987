//! The facts that views carry for every front end.

use serde_json::json;
use taskwatch_engine::model::RunAction::*;
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;
use crate::tasks::following;

#[tokio::test]
async fn a_call_says_what_it_is_doing_and_what_can_be_done_to_it() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    let sent = app.detail(&run).await.summary;
    assert_eq!((sent.activity, sent.actions), (None, vec![Cancel, SaveCall]));
    assert_eq!(app.harmed_by_quit().await, [(run.clone(), QuitEffect::Interrupted)]);

    call.progress(1, "Copying\nrows");
    let working = app.until(&run, "progress", |it| it.progress.is_some()).await;
    assert_eq!(working.activity.unwrap(), "Copying rows");

    call.send(with_id(1, form("How\nmany?")));
    let input = app.input(&run).await;
    assert_eq!(app.detail(&run).await.summary.activity.unwrap(), "How many?");
    assert_eq!((input.headline.as_str(), input.can_be_remembered), ("How many?", true));
    let [Property { name, required: true, field }] = &input.fields[..] else { panic!("{input:?}") };
    assert_eq!((name.as_str(), &field.shape), ("n", &FieldShape::Number { whole: true }));
    app.answer(&input, Answer::Decline).await;

    call.send(with_id(2, sampling()));
    assert!(!app.input(&run).await.can_be_remembered);
    call.reply(text("All copied"));
    app.ends(&run, RunState::Completed).await;
    let ended = app.detail(&run).await.summary;
    assert_eq!(ended.activity.unwrap(), "All copied");
    assert_eq!(ended.actions, [RunAgain, SaveCall, Delete]);
    assert_eq!(app.harmed_by_quit().await, []);
}

#[tokio::test]
async fn a_task_offers_the_next_step_from_its_hold_to_its_end() {
    let (app, _script, server, run) = following(Script::http(Era::Modern).await).await;
    let working = app.detail(&run).await.summary;
    assert_eq!(working.actions, [Cancel, HandOff, SaveCall]);
    let preview: QuitPreview = app.ask(Command::PreviewQuit).await;
    assert_eq!((preview.harmed, preview.resuming), (Vec::new(), 1));

    let moved = Script::http(Era::Modern).await;
    app.edit(&server, |settings| settings.transport = moved.transport.clone()).await;
    let hold = app.held(&run, HoldReason::AddressChanged).await;
    let held = app.detail(&run).await.summary;
    assert_eq!(held.activity.unwrap(), hold.message);
    assert_eq!(held.actions, [Cancel, StopWaiting, HandOff, AcceptNewAddress, SaveCall]);

    let cancelling = app.cancel(&run).await;
    assert!(cancelling.activity.unwrap().starts_with("Cancel requested"));
    assert_eq!(cancelling.actions[0], StopWaiting);

    let left: RunSummary = app.ask(Command::StopWaiting { run }).await;
    assert_has(&left.activity.unwrap(), "You stopped waiting");
    assert_eq!(left.actions, [FollowAgain, RunAgain, SaveCall, Delete]);
}

#[tokio::test]
async fn a_task_that_its_server_has_not_confirmed_is_not_offered_for_handing_off() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.hold("tasks/get");
    let attach =
        Command::Attach { server, task: TaskId("T1".into()), options: RunOptions::default() };
    assert_eq!(app.ask::<RunSummary>(attach).await.actions, [Cancel]);
}

#[tokio::test]
async fn a_tool_comes_with_the_fields_of_its_arguments() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let schema = json!({ "properties": { "id": { "type": "integer", "default": u64::MAX } } });
    script.offer(json!({ "name": "work", "inputSchema": schema }));
    let tools: Vec<ToolView> = app.ask(Command::ListTools { server }).await;
    assert_eq!(tools[0].fields[0].field.default.as_ref().unwrap().as_str(), "18446744073709551615");
    let read: Vec<Property> = app.ask(Command::ReadFields { schema: Json::of(&schema) }).await;
    assert_eq!(read, tools[0].fields);
}
