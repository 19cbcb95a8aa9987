//! The window harness itself: the scenarios prove nothing unless a kill is a kill.
#![cfg(target_os = "linux")]

mod support;

use support::{Desktop, DesktopOptions, Theme};

#[tokio::test]
async fn a_killed_app_is_gone_and_opens_again() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let executable = format!("/proc/{}/exe", app.pid());
    assert!(std::fs::read_link(&executable).is_ok());

    app.sigkill();

    assert!(std::fs::read_link(&executable).is_err());
    let app = desktop.launch().await;
    assert_eq!(app.client.title().await.unwrap(), "Taskwatch");
}

#[tokio::test]
async fn the_page_sees_the_desktops_theme_and_screen() {
    let options = DesktopOptions { theme: Theme::Dark, screen: (1300, 910), ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;

    let script = "return [matchMedia('(prefers-color-scheme: dark)').matches, screen.width]";
    let seen = app.client.execute(script, vec![]).await.unwrap();

    assert_eq!(seen, serde_json::json!([true, 1300]));
}

#[tokio::test]
async fn controls_are_found_by_name_and_within_the_open_dialog() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let page = "
        document.body.innerHTML = `
            <button>Save</button>
            <dialog>
                <label>Name <small>required</small> <input value='old'></label>
                <button role='combobox' aria-expanded='false' aria-label='Size'>Small</button>
                <p class='select-list' hidden><b role='option'>Small</b> <b role='option'>Large</b></p>
                <button>Save all</button> <button id='save'>Save</button>
            </dialog>`;
        const $ = (selector) => document.querySelector(selector);
        $('[role=combobox]').onclick = () => { $('p').hidden = false };
        $('p').onclick = ({ target }) => { $('[role=combobox]').textContent = target.textContent };
        $('#save').onclick = () => {
            document.body.textContent = `Saved ${$('input').value}, ${$('[role=combobox]').textContent}.`;
        };
        $('dialog').showModal();";
    app.client.execute(page, vec![]).await.unwrap();

    app.fill("Name", "A \"new\" one").await;
    app.choose("Size", "Large").await;
    app.click("Save").await;

    app.wait_until_gone("Save all").await;
    app.wait_for_text("Saved A \"new\" one, Large.").await;
}
