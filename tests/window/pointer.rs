//! What the real pointer aims at stays where it is, and is whole.

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::support::{App, Desktop, DesktopOptions};

const FOOTER: &str = "return document.querySelector('dialog footer').getBoundingClientRect().top";

impl App<'_> {
    async fn click_without_a_move(&self, selector: &str, name: &str) {
        self.point_at(selector, name).await;
        let before = self.eval(FOOTER, Value::Null).await;
        self.desktop.input(&["mousedown", "1"]);
        self.wait_for_count(&format!("dialog {selector}:active"), 1).await;
        assert_eq!(self.eval(FOOTER, Value::Null).await, before, "under {name}");
        self.desktop.input(&["mouseup", "1"]);
    }
}

#[tokio::test]
async fn no_dialog_moves_when_it_is_pressed() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.click("Edit").await;
    app.click_without_a_move("button", "Save").await;
    app.wait_for_count("dialog", 0).await;

    // Outside the footer nothing holds the height, so this shows a first layout that is wrong.
    for (opener, title, last_part) in [
        ("Edit", "Edit server", "Advanced"),
        ("Add server", "Add a server", "Advanced"),
        ("Attach a task…", "Attach", "The server lists no tasks"),
        ("Resume from file…", "Resume", "Advanced"),
        ("Settings", "Settings", "Model for drafts"),
    ] {
        if opener.ends_with('…') {
            app.click_with_the_pointer("button", "More actions").await;
        }
        app.click(opener).await;
        app.wait_in("dialog", last_part).await;
        app.click_without_a_move("h2", title).await;
        app.keys(&["Escape"]).await;
        app.wait_for_count("dialog", 0).await;
    }
}

#[tokio::test]
async fn a_dialog_does_not_grow_while_the_pointer_aims_at_its_buttons() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Add server").await;
    app.point_at("button", "Close").await;
    app.wait_for_count("dialog footer button:hover", 1).await;
    let before = app.eval(FOOTER, Value::Null).await;

    // As when a check or a list comes back just then.
    app.eval("document.querySelector('dialog summary').click()", Value::Null).await;
    app.wait_in("dialog", "Tenant").await;

    assert_eq!(app.eval(FOOTER, Value::Null).await, before);
    desktop.input(&["click", "1"]);
    app.wait_for_count("dialog", 0).await;
}

#[tokio::test]
async fn the_menu_of_an_ended_run_is_painted_over_the_tabs() {
    // As on a real desktop. The order of layers goes wrong only in a pane that scrolls.
    let env = vec![("WEBKIT_DISABLE_COMPOSITING_MODE".into(), "0".into())];
    let desktop = Desktop::start_with(DesktopOptions { env, ..Default::default() }).await;
    let app = desktop.launch().await;
    app.add_everything().await;
    let long = json!({ "message": "line\n".repeat(200) });
    app.start_elsewhere("everything", &[("long", "echo", long)]).await;
    app.open_run("echo").await;
    app.wait_for_result("line").await;

    app.click("More actions").await;

    // The page itself believes that the menu is on top, so only the screen can tell.
    let mark = "const menu = arguments[0];
        const { left, bottom } = menu.getBoundingClientRect();
        menu.style.background = 'red';
        const tabs = document.querySelector('[role=tablist]').getBoundingClientRect();
        return bottom - 3 > tabs.top && `1x1+${Math.round(left + 20)}+${Math.round(bottom - 3)}`";
    let foot = app.eval(mark, json!(app.find("[role=menu]", "More actions").await)).await;
    let foot = foot.as_str().expect("the menu reaches the tabs");
    let window = desktop.open_window();
    eventually_blocking("the menu's foot on the screen", || {
        let pixel = ["-silent", "-window", &window, "-crop", foot, "-depth", "8", "rgb:-"];
        let colour = desktop.command("import").args(pixel).output().unwrap().stdout;
        if colour == [255, 0, 0] { Ok(()) } else { Err(format!("it is {colour:?}")) }
    });
}
