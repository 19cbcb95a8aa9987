//! Takes each command to the part of the engine that owns what it concerns.

use crate::agents::activity;
use crate::catalog::{import, known_tools, latest_tool_changes, parse_server_line, preview_import};
use crate::lifecycle::Order;
use crate::model::{self, Command, Json, Library, Preference, Reply, Result, ServerId, SessionId};
use crate::parts::Parts;
use crate::servers::split_command;

/// Each row gives the reply of its own command, so the two cannot be mismatched.
macro_rules! dispatch {
    ($command:expr; $($name:ident $({ $($field:ident),* })? => $reply:expr,)*) => {
        match $command {
            $(Command::$name $({ $($field),* })? => Reply::$name($reply),)*
        }
    };
}

pub async fn execute(parts: &Parts, command: Command) -> Result<Reply> {
    let Parts { store, feed, runs, references, catalog, sign_ins, librarian, .. } = parts;
    let Parts { saved_calls, inbox, drafts, agents, agent_calls, history, exports, .. } = parts;
    let Parts { policies, lasting, connections, sessions, reports, .. } = parts;
    let Parts { repeats, restarts, watches, offers, .. } = parts;
    if !watches.is_empty()
        && let Some(server) = server_reached_by(parts, &command).await
    {
        watches.catch_up(&server).await;
    }
    Ok(dispatch! { command;
        ListServers => catalog.all(),
        FindServer { name } => catalog.by_name(&name)?,
        SaveServer { id, settings } => catalog.save(id, settings).await?,
        EditServer { server, from, to } => {
            catalog.change(&server, |saved| saved.with_edit(&from, &to)).await?
        },
        ParseServerLine { line } => parse_server_line(catalog, &line)?,
        SplitCommand { line } => split_command(&line)?,
        PreviewImport { source } => preview_import(catalog, source).await?,
        Import { source, choices } => import(catalog, source, choices).await?,
        RemoveServer { server, force } => catalog.remove(&server, force).await?,
        BeginSignIn { server } => sign_ins.begin(&server).await?,
        AwaitSignIn { server } => sign_ins.wait(&server).await?,
        SignOut { server } => sign_ins.sign_out(&server).await?,
        ListTools { server } => model::ToolView::of_all(catalog.list_tools(&server).await?),
        ListTasks { server } => catalog.list_tasks(&server).await?,
        ServerLog { server, after } => store.browse(move |it| it.server_log(&server, after)).await?,
        RestartServer { server, runs } => restarts.restart(&server, runs).await?,
        StopServer { server, runs } => restarts.stop(&server, runs).await?,
        FindEditedFile { server } => restarts.find_edited_file(&server).await?,
        ListKnownTools => known_tools(store).await?,
        GetToolChanges { server } => latest_tool_changes(store, server).await?,

        GetIntroduction { server } => offers.introduction(&server).await?,
        ListOffers { server, kind } => offers.list(&server, kind).await?,
        ReadOffer { server, reading } => offers.read(&server, &reading).await?,
        Complete { server, unfinished } => offers.complete(&server, &unfinished).await?,

        ReadFields { schema } => model::read_fields(&schema),
        ReadSpan { text } => model::Millis::parse_field(&text)?,
        CheckArguments { schema, arguments } => {
            let arguments = Json::parse_object(&arguments, "the arguments")?.value();
            model::check_arguments(&schema, &arguments)
        },
        StartRun { run } => runs.start(run).await?,
        RunAgain { run, id } => repeats.run_again(&run, id).await?,
        FindRiskOfRepeating { run } => repeats.find_risk(&run).await?,
        ListLastArguments { server } => repeats.last_arguments(server).await?,
        CompareRuns { run, other } => repeats.compare(&run, other).await?.map(Box::new),
        Attach { server, task, options } => references.attach(&server, task, options).await?,
        Resume { file, server, options } => references.resume(file, server, options).await?,
        FollowAgain { run } => references.follow_again(&run).await?,
        HandOff { run, file } => references.hand_off(&run, file).await?,
        CancelRun { run } => runs.order(&run, Order::Cancel).await?,
        StopWaiting { run } => restarts.stop_waiting(run).await?,
        AcceptNewAddress { run } => runs.accept_new_address(&run).await?,

        ListRuns { filter } => store.browse(move |it| it.summaries(&filter)).await?,
        FindRun { prefix } => runs.by_prefix(prefix).await?,
        GetRun { run } => runs.detail(&run).await?,
        GetResult { run } => store.browse(move |it| it.result(&run)).await?,
        RunEvents { run, after } => store.read(move |it| it.run_events(&run, after)).await?,
        RunLog { run, after } => {
            let run = runs.get(&run).await?;
            store.browse(move |it| it.run_log(&run, after)).await?
        },
        RunFrames { run, after } => store.read(move |it| it.frames(&run, after)).await?,
        ReadResource { run, uri } => runs.read_resource(&run, &uri).await?,
        ExportRun { run } => exports.as_json(&run).await?,
        ExportRunAsMarkdown { run } => exports.as_markdown(&run).await?,
        DeleteRun { run } => history.delete_run(&run).await?,
        DeleteRuns { filter } => history.delete_runs(filter).await?,
        DeleteChosenRuns { runs } => history.delete_chosen(&runs).await?,
        ReportPeriod { period, cells } => reports.of_period(period, cells).await?,
        FindMarkedRun { number } => store.browse(move |it| it.summary_by_number(number)).await?,
        ListToolStats { since, server } => reports.of_tools(since, server).await?,
        GetUsualTime { server, tool } => reports.usual_time(server, tool).await?,
        ListUnseen => store.browse(|it| it.unseen()).await?,
        MarkSeen { run } => history.mark_seen(run).await?,
        ListAgents => store.browse(|it| it.agents()).await?,
        DismissResumed => feed.change_tally(|tally| tally.dismiss_resumed()),
        ListSetAside => store.set_aside(),
        Backup { file } => store.backup(file).await?,
        PreviewQuit => runs.preview_quit().await?,

        GetLibrary => Library::clone(&librarian.library()),
        SetPreference { preference } => {
            let limits_history = matches!(preference, Preference::Retention(_));
            librarian.set_preference(preference).await?;
            if limits_history {
                history.apply_retention().await?;
            }
        },
        SaveCall { name, run } => saved_calls.save(&name, run).await?,
        RenameSavedCall { call, name } => saved_calls.rename(&call, &name).await?,
        RemoveSavedCall { call } => librarian.remove_saved_calls(|saved| saved.id == call).await?,
        StartSavedCall { call, run } => saved_calls.start(&call, run).await?,
        RemoveRule { rule } => librarian.remove_rule(&rule).await?,
        ListRuleUses => librarian.rule_uses().await?,

        ListPolicies => policies.list().await?,
        AddPolicy { server, permission, conditions } => {
            policies.add(&server, permission, conditions).await?
        },
        RemovePolicy { prefix } => policies.remove(&prefix).await?,
        SuggestPolicy { input, arguments } => lasting.suggest_policy(&input, &arguments).await?,
        TryPolicy { input, conditions } => lasting.try_policy(&input, conditions).await?,

        ListAgentSetups { project, environment } => connections.setups(project, environment).await?,
        FindAgentFiles { agent, project, environment } => {
            connections.find_files(agent, project, environment).await?
        },
        PreviewAgentChange { files, change } => connections.preview(&files, change).await?,
        ApplyAgentChange { files, change, key } => connections.apply(files, change, &key).await?,
        ListServerUsers { server } => connections.users_of(&server).await?,
        RestorePrompts { server } => connections.restore_prompts(server).await?,
        ListAgentActivity => activity(store, sessions).await?,

        AgentArrived { session, server, agent, environment } => {
            agents.arrived(session, &server, agent, environment).await?
        },
        AgentLeft { session } => agents.left(&session).await?,
        AgentIntroduction { session } => agents.introduce(&session).await?,
        AgentRequest { session, method, params } => agents.relay(&session, &method, &params).await?,
        AgentCall { call } => agent_calls.call(call).await?,
        AgentCancel { run } => agent_calls.cancel(&run).await?,

        ListInputs => feed.inputs(),
        FindInput { prefix } => inbox.by_prefix(prefix).await?,
        CheckAnswer { input, content } => {
            model::check_content(&inbox.open_input(&input).await?.question, &content)?
        },
        Answer { input, answer } => inbox.answer(&input, answer).await?,
        AnswerAndRemember { input, answer, span } => {
            lasting.answer_and_remember(&input, answer, span).await?
        },
        ApproveAndAllow { input, answer, conditions } => {
            lasting.approve_and_allow(&input, answer, conditions).await?
        },
        DraftReply { input } => drafts.draft(inbox.open_input(&input).await?).await?,
        StopDraft { input } => drafts.stop(&input),
    })
}

/// The server whose code the command runs. Such a command must see a file that was saved a moment
/// before. If the server cannot be found, the command itself says why.
async fn server_reached_by(parts: &Parts, command: &Command) -> Option<ServerId> {
    let of_agent =
        |session: &SessionId| parts.sessions.of_agent(session).ok().map(|it| it.target().server);
    match command {
        Command::ListTools { server }
        | Command::ListOffers { server, .. }
        | Command::ReadOffer { server, .. } => Some(server.clone()),
        Command::StartRun { run } => Some(run.server.clone()),
        Command::RunAgain { run, .. } => {
            parts.runs.get(run).await.ok().map(|run| run.target.server.clone())
        }
        Command::StartSavedCall { call, .. } => {
            let library = parts.feed.library();
            library.saved_calls.iter().find(|it| it.id == *call).map(|it| it.server.clone())
        }
        Command::AgentCall { call } => of_agent(&call.session),
        Command::AgentRequest { session, .. } => of_agent(session),
        _ => None,
    }
}
