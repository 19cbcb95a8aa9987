//! Every kind of question by every delivery, each to its owner and once.

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;
use crate::tasks::following;

/// Each kind of question, an answer to it, and what the server must then get.
fn every_kind(app: &App) -> [(Value, Answer, Value); 4] {
    let folder = app.path("My Project #1");
    std::fs::create_dir_all(&folder).unwrap();
    let uri = format!("file://{}My%20Project%20%231", app.path("").display());
    let reply = json!({ "role": "assistant", "content": { "type": "text", "text": "Ada" }, "model": "human", "stopReason": "endTurn" });
    [
        (
            form("How many?"),
            accept(json!({ "n": 2 })),
            json!({ "action": "accept", "content": { "n": 2 } }),
        ),
        (
            visit("https://example.com/a"),
            Answer::Accept { content: None },
            json!({ "action": "accept" }),
        ),
        (sampling(), Answer::Reply { text: "Ada".into(), model: None, cut_short: false }, reply),
        (
            roots(),
            share(&folder, false),
            json!({ "roots": [{ "uri": uri, "name": "My Project #1" }] }),
        ),
    ]
}

#[tokio::test]
async fn every_kind_by_peer_request() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let (_other, _other_call) = (app.work(&server).await, script.next("tools/call").await);
    let context = Some(Json::of(&json!({ "trace": "abc" })));
    let run = app.work_with(&server, |run| run.options.context = context.clone()).await;
    let call = script.next("tools/call").await;
    for (id, (question, answer, expected)) in (0..).zip(every_kind(&app)) {
        call.send(with_id(id, question));
        let input = app.input(&run).await;
        assert_eq!(input.context, context);
        app.answer(&input, answer).await;
        assert_eq!(
            script.next("reply").await.body,
            json!({ "jsonrpc": "2.0", "id": id, "result": expected })
        );
    }
}

#[tokio::test]
async fn every_kind_by_request_retry() {
    let (app, script, server) = with(Script::stdio(Era::Modern).await).await;
    let run = app.run(&server, "work", json!({ "a": 1 })).await;
    let mut call = script.next("tools/call").await;
    for (round, (question, answer, expected)) in every_kind(&app).into_iter().enumerate() {
        call.reply(asks(json!({ "k": question }), &round.to_string()));
        app.answer(&app.input(&run).await, answer).await;
        call = script.next("tools/call").await;
        assert_eq!(call.params()["inputResponses"], json!({ "k": expected }));
        assert_eq!(
            (&call.params()["requestState"], &call.params()["arguments"]),
            (&json!(round.to_string()), &json!({ "a": 1 }))
        );
    }
    call.reply(text("all four"));
    assert_has(&app.result(&run).await, "all four");
}

#[tokio::test]
async fn every_kind_by_task_update_and_none_twice() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.on("tasks/update", |update| update.reply(json!({})));
    for (key, (question, answer, expected)) in
        ["a", "b", "c", "d"].into_iter().zip(every_kind(&app))
    {
        script.task_is("input_required", json!({ "inputRequests": { key: question } }));
        app.answer(&app.input(&run).await, answer).await;
        // The task goes on listing the question for a while.
        script.sees_more(4, "tasks/get").await;
        assert_eq!(app.inputs().await, []);
        assert_eq!(
            script.seen("tasks/update").pop().unwrap().params()["inputResponses"],
            json!({ key: expected })
        );
    }
    assert_eq!(script.seen("tasks/update").len(), 4);
}

#[tokio::test]
async fn an_answer_must_fit_and_only_the_first_counts() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "s"));
    let input = app.input(&run).await.id;
    let answer = |answer| Command::Answer { input: input.clone(), answer };
    assert_has(
        &app.refusal(answer(accept(json!({ "n": 4 })))).await.message,
        "Enter a whole number from 1 to 3.",
    );
    assert_has(
        &app.refusal(answer(Answer::Reply { text: "2".into(), model: None, cut_short: false }))
            .await
            .message,
        "is a form",
    );
    let problems: Vec<FieldProblem> =
        app.ask(Command::CheckAnswer { input: input.clone(), content: "{}".into() }).await;
    assert_eq!(
        problems,
        [FieldProblem { pointer: "/n".into(), message: "This is required.".into() }]
    );

    let (yes, no) = tokio::join!(
        app.try_to::<()>(answer(accept(json!({ "n": 1 })))),
        app.try_to::<()>(answer(Answer::Decline))
    );
    let winner = if yes.is_ok() { "accept" } else { "decline" };
    assert_eq!(yes.and(no).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(script.next("tools/call").await.params()["inputResponses"]["k"]["action"], winner);
    assert_has(
        &app.refusal(Command::FindInput { prefix: input.0[..6].into() }).await.message,
        "already been answered",
    );
}

#[tokio::test]
async fn saved_roots_answer_without_asking_and_vanished_ones_are_left_out() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let [kept, gone] = ["kept", "gone"].map(|name| app.path(name));
    [&kept, &gone].map(std::fs::create_dir).into_iter().for_each(Result::unwrap);
    script.on("tools/call", |call| match call.params().get("inputResponses") {
        Some(answers) => call.reply(answers.clone()),
        None => call.reply(asks(json!({ "k": roots() }), "s")),
    });
    let first = app.work(&server).await;
    app.answer(
        &app.input(&first).await,
        Answer::Share { folders: vec![kept, gone.clone()], save: true },
    )
    .await;
    assert_has(&app.result(&first).await, "/gone");

    std::fs::remove_dir(&gone).unwrap();
    let result = app.result(&app.work(&server).await).await;
    assert!(result.contains("/kept") && !result.contains("/gone"), "{result}");
    assert_eq!(app.server(&server).await.missing_roots, [gone]);
}

#[tokio::test]
async fn a_roots_request_with_no_evidence_is_the_servers_own() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (run, _call) = (app.work(&server).await, script.next("tools/call").await);
    script.push(with_id(1, roots())).await;
    assert_eq!(script.next("reply").await.body["result"], json!({ "roots": [] }));
    assert!(app.server(&server).await.wants_roots);
    assert_eq!(app.state(&run).await, RunState::Working);
}

#[tokio::test]
async fn the_roots_that_a_server_gets_during_a_call_are_in_its_timeline() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    let ask = async |id| {
        script.push(with_id(id, roots())).await;
        script.next("reply").await.body["result"].to_string()
    };
    let none = ask(1).await;
    ask(2).await;
    app.edit(&server, |settings| settings.roots = vec![app.path("")]).await;
    let saved = ask(3).await;
    call.reply(text("done"));
    app.result(&run).await;

    let events = app.events(&run).await.into_iter().map(|event| json!(event));
    let given = events.filter(|event| event["type"] == "rootsGiven");
    let given: Vec<_> = given.map(|mut event| event["response"]["result"].take()).collect();
    assert_eq!(given, [none, saved], "an answer that repeats the last is no news");
}

#[tokio::test]
async fn a_question_whose_owner_would_be_a_guess_is_refused_and_reported() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await;
    let mut malformed = with_id(3, form("Malformed"));
    malformed["params"]["_meta"] = json!({ "io.modelcontextprotocol/related-task": 7 });
    for question in
        [with_id(1, form("Nobody's")), of_task("T9", with_id(2, form("Unknown"))), malformed]
    {
        script.push(question).await;
        assert_eq!(script.next("reply").await.body["result"], json!({ "action": "cancel" }));
    }

    let runs = [app.work(&server).await, app.work(&server).await];
    let _calls = [script.next("tools/call").await, script.next("tools/call").await];
    script.push(with_id(4, sampling())).await;
    assert!(script.next("reply").await.body["error"].is_object());
    for run in &runs {
        assert_has(&app.problem(run).await, "any of 2 runs");
        assert!(app.detail(run).await.summary.refused_question.unwrap().ambiguous);
    }
    let problems = app.server(&server).await.problems;
    assert_eq!(problems.len(), 4);
    assert_has(&problems[3].message, "--on-ambiguous ask");
    assert_eq!(app.inputs().await, []);
}

#[tokio::test]
async fn on_request_the_person_is_asked_an_ambiguous_question() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.edit(&server, |settings| settings.on_ambiguous = OnAmbiguous::Ask).await;
    let mut runs = [app.work(&server).await, app.work(&server).await];
    runs.sort();
    let _calls = [script.next("tools/call").await, script.next("tools/call").await];
    let ask = async |id| {
        script.push(with_id(id, form("Whose?"))).await;
        eventually("the question", async || app.inputs().await.pop()).await
    };
    let input = ask(1).await;
    assert_eq!((&input.run, &input.candidates), (&None, &runs.to_vec()));
    app.answer(&input, accept(json!({ "n": 3 }))).await;
    assert_eq!(script.next("reply").await.body["result"]["content"]["n"], 3);

    ask(2).await;
    for run in &runs {
        app.cancel(run).await;
    }
    assert_eq!(script.next("reply").await.body["result"]["action"], "cancel");
    assert_eq!(app.inputs().await, []);
}

#[tokio::test]
async fn a_cancelled_calls_last_question_does_not_land_on_another_run() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.hold("ping");
    let (cancelled, _first) = (app.work(&server).await, script.next("tools/call").await);
    let (other, _second) = (app.work(&server).await, script.next("tools/call").await);
    app.cancel(&cancelled).await;
    let ping = script.next("ping").await;
    script.push(with_id(1, form("Delete it all?"))).await;
    ping.reply(json!({}));
    script.push(with_id(2, form("Yours"))).await;

    assert_eq!(
        script.next("reply").await.body,
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "action": "cancel" } })
    );
    assert_eq!(app.input(&other).await.question.headline(), "Yours");
}

#[tokio::test]
async fn a_peer_request_is_withdrawn_when_nobody_waits_for_it() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(1, form("First")));
    let first = app.input(&run).await;
    call.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    app.until(&run, "the withdrawal", |it| it.state == RunState::Working).await;
    assert_has(
        &app.refusal(Command::Answer { input: first.id, answer: Answer::Decline }).await.message,
        "withdrawn",
    );

    call.send(with_id(2, form("Second")));
    app.input(&run).await;
    script.exit().await;
    app.ends(&run, RunState::Interrupted).await;
    assert_eq!(app.inputs().await, []);
    assert!(script.seen("reply").is_empty());
}

#[tokio::test]
async fn an_address_is_judged_before_it_is_shown() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(1, visit("javascript:alert(1)")));
    assert_eq!(script.next("reply").await.body["result"]["action"], "cancel");
    assert_has(&app.problem(&run).await, "not an http or https address");
    assert!(!app.detail(&run).await.summary.refused_question.unwrap().ambiguous);

    call.send(with_id(2, visit("http://bank.com@exаmple.com/")));
    let Question::Url { host, punycode, insecure, .. } = app.input(&run).await.question else {
        panic!()
    };
    assert_eq!((host.as_str(), punycode, insecure), ("xn--exmple-4nf.com", true, true));
}

#[tokio::test]
async fn a_required_visit_lets_the_person_retry_or_cancel() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    script.on("tools/call", |call| {
        let data = json!({ "elicitations": [visit("https://example.com/connect")["params"]] });
        call.send(json!({ "id": call.body["id"], "error": { "code": -32042, "message": "Connect first", "data": data } }));
    });
    let run = app.work(&server).await;
    app.answer(&app.input(&run).await, Answer::Accept { content: None }).await;
    app.answer(&app.input(&run).await, Answer::Cancel).await;
    app.ends(&run, RunState::Cancelled).await;
    let calls = script.seen("tools/call");
    assert_eq!((calls.len(), calls[1].params().get("inputResponses")), (2, None));
}

#[tokio::test]
async fn a_key_reused_for_another_question_fails_the_run_and_cancels_its_task() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.task_is("input_required", json!({ "inputRequests": { "k": form("Delete one file?") } }));
    app.input(&run).await;
    script
        .task_is("input_required", json!({ "inputRequests": { "k": form("Delete all files?") } }));
    assert_has(&app.error(&run, RunState::Failed).await, "again for a different question");
    script.next("tasks/cancel").await;
    assert_eq!(app.inputs().await, []);
}

#[tokio::test]
async fn rounds_that_never_advance_fail_the_run() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    app.edit(&server, |settings| settings.roots = vec![app.path("")]).await;
    script.on("tools/call", |call| call.reply(asks(json!({ "k": roots() }), "same")));
    assert_has(
        &app.error(&app.work(&server).await, RunState::Failed).await,
        "without getting any further",
    );
    assert_eq!(script.seen("tools/call").len(), 4);
}

#[tokio::test]
async fn an_answer_that_a_task_refuses_is_asked_for_again_with_the_reason() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.task_is("input_required", json!({ "inputRequests": { "k": form("How many?") } }));
    let first = app.input(&run).await;
    app.answer(&first, accept(json!({ "n": 3 }))).await;
    script.next("tasks/update").await.error(-32602, "Only 2 are in stock");
    assert_has(&app.problem(&run).await, "Only 2 are in stock");
    assert_ne!(app.input(&run).await.id, first.id);
}
