//! What a command is given when it is launched.
#![cfg(unix)]

use std::fs;

use taskwatch_engine::model::*;

use crate::app::*;

/// Launches a command that writes `words`, as its shell expands them, to a file.
async fn launch(app: &App, env: &[(&str, &str)], words: &str) -> Result<String, String> {
    let out = app.path("out");
    let args = vec!["-c".to_owned(), format!("printf %s \"{words}\" >'{}'", out.display())];
    let env = env.iter().map(|(name, value)| Setting::new(*name, *value)).collect();
    let server = app.add(Transport::Stdio { command: "sh".into(), args, env, cwd: None }).await;
    let env_file = Some(app.path(".env").display().to_string());
    app.edit(&server, |settings| settings.env_file = env_file).await;
    let error = app.refusal(Command::ListTools { server }).await;
    fs::read_to_string(out).map_err(|_| error.message)
}

#[tokio::test]
async fn defaults_files_and_an_env_file_are_read_on_connecting() {
    let app = App::new().await;
    fs::write(app.path("value"), "from a file\n").unwrap();
    let dotenv = "\u{feff}# mine\r\nexport A=\"a b\"\r\nB=pa$$word # why\r\nC=loses\r\n";
    fs::write(app.path(".env"), dotenv).unwrap();
    let file = format!("${{file:{}}}", app.path("value").display());
    let env = [("C", "${env:NOT_SET_HERE:-c}"), ("D", &file), ("E", "${env:CARGO_PKG_NAME:-e}")];
    let seen = launch(&app, &env, "$A,$B,$C,$D,$E").await;
    assert_eq!(seen.unwrap(), "a b,pa$$word,c,from a file,taskwatch-engine");
}

#[tokio::test]
async fn an_env_file_that_cannot_be_read_is_named_without_its_values() {
    let app = App::new().await;
    assert_has(&launch(&app, &[], "").await.unwrap_err(), ".env: No such file");
    for line in ["TOKEN hunter2", "hunter2", "TOKEN='hunter2", "TOKEN=\"a\" hunter2"] {
        fs::write(app.path(".env"), format!("A=1\n{line}\nB=2\n")).unwrap();
        let message = launch(&app, &[], "").await.unwrap_err();
        assert_has(&message, "line 2 is not NAME=value");
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[tokio::test]
async fn an_env_files_values_need_no_quotes_and_keep_every_character() {
    let app = App::new().await;
    let dotenv = "A=two words # why\nB=C:\\new\\tools\nC = '\\\\host\\share\\'\nD=\u{f8ff}$A#1\n";
    fs::write(app.path(".env"), dotenv).unwrap();
    let seen = launch(&app, &[], "$A,$B,$C,$D").await;
    assert_eq!(seen.unwrap(), "two words,C:\\new\\tools,\\\\host\\share\\,\u{f8ff}$A#1");
}

#[tokio::test]
async fn a_path_set_on_the_server_stands_alone() {
    let app = App::new().await;
    fs::write(app.path(".env"), "").unwrap();
    let miss = launch(&app, &[("PATH", "/no/such")], "").await.unwrap_err();
    assert!(miss.ends_with("It was looked for in: /no/such"), "{miss}");
    assert_eq!(launch(&app, &[("PATH", "/bin")], "$PATH").await.unwrap(), "/bin");
}
