//! Two editors of one server lose nothing of each other's.

use taskwatch_engine::model::*;

use crate::app::*;

fn web(url: &str, headers: &[(&str, &str)]) -> Transport {
    let headers = headers.iter().map(|(name, value)| Setting::new(*name, *value)).collect();
    Transport::Http { url: format!("http://127.0.0.1:9/{url}"), headers }
}

/// An edit of the settings as they were when `opened` was read.
fn edit(opened: &ServerView, change: impl FnOnce(&mut ServerSettings)) -> Command {
    let (from, mut to) = (Box::new(opened.settings.clone()), Box::new(opened.settings.clone()));
    change(&mut to);
    Command::EditServer { server: opened.id.clone(), from, to }
}

#[tokio::test]
async fn only_what_was_edited_changes() {
    let app = App::new().await;
    let id = app.add(web("a", &[("Kept", "1"), ("Mine", "1"), ("Gone", "1"), ("Cut", "1")])).await;
    let opened = app.server(&id).await;
    let elsewhere = app.edit(&id, |it| {
        it.transport = web("a", &[("Kept", "2"), ("Mine", "2"), ("Cut", "1"), ("Theirs", "1")]);
        it.agents.calls = Permission::Deny;
        it.limits.timeout = Some(Millis(7));
    });
    let mut expected = elsewhere.await.settings;

    let edited = edit(&opened, |it| {
        it.transport = web("b", &[("Kept", "1"), ("Mine", "3"), ("Gone", "1"), ("New", "1")]);
        it.agents.cancel_tasks = true;
        it.limits.deadline = Some(Millis(9));
    });

    expected.transport = web("b", &[("Kept", "2"), ("Mine", "3"), ("New", "1"), ("Theirs", "1")]);
    expected.agents.cancel_tasks = true;
    expected.limits.deadline = Some(Millis(9));
    assert_eq!(app.ask::<ServerView>(edited).await.settings, expected);
}

#[tokio::test]
async fn an_edit_can_change_how_a_server_is_reached() {
    let app = App::new().await;
    let opened = app.server(&app.add(web("a", &[("Old", "1")])).await).await;
    let saved: ServerView = app.ask(edit(&opened, |it| it.transport = shell("cat"))).await;
    assert_eq!(saved.settings.transport, shell("cat"));
}

#[tokio::test]
async fn a_header_that_was_typed_for_one_address_is_not_saved_for_another() {
    let app = App::new().await;
    let opened = app.server(&app.add(web("a", &[])).await).await;
    app.edit(&opened.id, |it| it.transport = web("b", &[])).await;

    let refusal = app.refusal(edit(&opened, |it| it.transport = web("a", &[("Team", "1")]))).await;
    let renamed: ServerView = app.ask(edit(&opened, |it| it.name = "renamed".into())).await;

    assert_eq!(refusal.code, ErrorCode::Conflict);
    assert_eq!(renamed.settings, ServerSettings::new("renamed", web("b", &[])));
}
