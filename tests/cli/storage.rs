//! What commands say when the database cannot be written, or a row of it cannot be read.

use rusqlite::Connection;
use serde_json::{Value, json};
use taskwatch_testkit::Keyring;

use crate::holder::Holder;
use crate::secrets::keyring_items;
use crate::support::{Cli, id_of};
use crate::witness::Witness;

fn database(cli: &Cli) -> Connection {
    Connection::open(cli.data_dir.join("taskwatch.db")).unwrap()
}

/// Makes every write fail, as on a full disk, until it is dropped.
fn block_writes(cli: &Cli) -> Connection {
    let connection = database(cli);
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

#[tokio::test]
async fn show_and_quit_name_a_result_that_could_not_be_saved() {
    let cli = Cli::new(Keyring::Absent);
    let holder = Holder::http(&cli, "held").await;
    assert_eq!(state_after_an_unsaved_result(&cli, &holder), "interrupted");
}

#[test]
fn a_stdio_result_that_could_not_be_saved_is_left_in_the_spool_for_the_next_start() {
    let cli = Cli::new(Keyring::Absent);
    let holder = Holder::stdio(&cli, "held");
    assert_eq!(state_after_an_unsaved_result(&cli, &holder), "completed");
}

fn state_after_an_unsaved_result(cli: &Cli, holder: &Holder) -> Value {
    let run = cli.detach("held", "hold", "{}");
    holder.wait_until_holding(1);
    let blocked = block_writes(cli);

    holder.answer(1);

    let fault = format!("Run {run} has ended as completed, and its outcome could not be saved.");
    cli.run_when(&run, |run| run["unsaved"].to_string().contains(&fault));
    cli.run(&["show", &run]).exits(0).prints("could not be saved");
    let quit = cli.run(&["quit", "--json"]).exits(0).says(&fault).json();
    assert!(quit["unsaved"][0].as_str().unwrap().contains("taskwatch.db"), "{quit}");
    drop(blocked);
    let state = cli.json(&["show", &run])["state"].take();
    assert_eq!(cli.json(&["quit"])["unsaved"], json!([]));
    state
}

#[tokio::test]
async fn a_token_that_could_not_be_saved_is_sent_nowhere() {
    let (cli, old, new) =
        (Cli::new(Keyring::Unlocked), Witness::http().await, Witness::http().await);
    let save = |witness: &Witness, token: &str| {
        let (url, header) = (witness.url(), format!("Authorization: Bearer {token}"));
        cli.run(&["server", "add", "web", "--replace", "--url", &url, "--header", &header])
    };
    save(&old, "old-token").exits(0);

    for address in [&new, &old] {
        let blocked = block_writes(&cli);
        save(address, "new-token").exits(1).says("taskwatch.db");
        drop(blocked);

        // A new host reads the keyring again.
        cli.kill_host();
        cli.json(&["run", "web", "note"]);
        assert_eq!(old.last_call()["headers"]["authorization"], "Bearer old-token");
        assert_eq!(keyring_items(&cli), 1);
    }
}

#[test]
fn list_names_a_run_that_cannot_be_read_and_shows_the_rest() {
    let cli = Cli::with_sample();
    let run = || id_of(&cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 0}"#]));
    let (broken, sound) = (run(), run());
    cli.json(&["quit"]);
    database(&cli).execute("UPDATE runs SET record = '{' WHERE id = ?1", [&broken]).unwrap();

    let listed =
        cli.run(&["list", "--json"]).exits(0).says(&format!("Run {broken} cannot be read"));

    assert_eq!(listed.json().as_array().unwrap().iter().map(id_of).collect::<Vec<_>>(), [sound]);
}
