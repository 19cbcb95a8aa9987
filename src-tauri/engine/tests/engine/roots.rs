//! The folders that a server is told it may read.

use std::fs;

use taskwatch_engine::model::*;

use crate::app::*;

#[tokio::test]
async fn a_folder_joins_the_roots_that_were_saved_while_it_was_being_chosen() {
    let app = App::new().await;
    let [chosen, other] = ["chosen", "other"].map(|name| app.path(name));
    for folder in [&chosen, &other] {
        fs::create_dir(folder).unwrap();
    }
    let server = app.add(shell("cat")).await;
    let from = Box::new(app.server(&server).await.settings);
    let mut to = from.clone();
    to.roots.push(chosen.clone());

    app.edit(&server, |it| it.roots.push(other.clone())).await;
    let saved: ServerView = app.ask(Command::EditServer { server, from, to }).await;

    assert_eq!(saved.settings.roots, [chosen, other]);
}
