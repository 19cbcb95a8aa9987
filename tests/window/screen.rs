//! The window as the desktop has it: its size, real keys and pointer, clipboard and dialogs.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::eventually;

use crate::support::App;

impl App<'_> {
    pub async fn resize(&self, width: u32, height: u32) {
        self.desktop.on_window("windowsize", &[&width.to_string(), &height.to_string()]);
        self.wait_for_value("return [innerWidth, innerHeight]", json!([width, height])).await;
    }

    /// Puts the real pointer on the middle of an element.
    pub async fn point_at(&self, selector: &str, name: &str) {
        let script = "const { x, y, width, height } = arguments[0].getBoundingClientRect();
            return [x + width / 2, y + height / 2]";
        let place = self.eval(script, json!(self.find(selector, name).await)).await;
        let [x, y] = serde_json::from_value(place).unwrap();
        self.point_to(x, y);
    }

    pub async fn click_with_the_pointer(&self, selector: &str, name: &str) {
        self.point_at(selector, name).await;
        self.desktop.input(&["click", "1"]);
    }

    pub async fn right_click(&self, selector: &str, name: &str) {
        self.point_at(selector, name).await;
        self.desktop.input(&["click", "3"]);
    }

    /// Puts the real pointer on a point of the page.
    pub fn point_to(&self, x: f64, y: f64) {
        let [x, y] = [x, y].map(|it| it.round().to_string());
        self.desktop.input(&["mousemove", "--window", &self.desktop.open_window(), &x, &y]);
    }

    /// Presses real keys, named as xdotool does, once the window has the focus.
    pub async fn keys(&self, keys: &[&str]) {
        self.wait_for_value("return document.hasFocus()", json!(true)).await;
        self.desktop.input(&[&["key"], keys].concat());
    }

    /// Presses Tab until the control whose name starts so has the focus, and shows that it has.
    pub async fn tab_to(&self, name: &str) {
        let press = "window.released = new Promise((done) =>
            addEventListener('keyup', () => done(), { once: true, capture: true }))";
        let focused = "return Promise.resolve(window.released).then(() => {
            const it = document.activeElement;
            if (!it.matches(':is(button, input, textarea, hr, [role=application]):focus-visible')) return '';
            return it.ariaLabel ?? (it.labels?.[0] ?? it).innerText;
        })";
        let mut passed = Vec::new();
        while passed.len() < 60 {
            let now = self.eval(focused, Value::Null).await;
            if now.as_str().is_some_and(|it| it.starts_with(name)) {
                return;
            }
            passed.push(now);
            self.eval(press, Value::Null).await;
            self.keys(&["Tab"]).await;
        }
        panic!("Tab does not reach {name:?}, only {}", json!(passed));
    }

    /// Clicks a button that saves, names a new file in the system's dialog, and gives its content.
    pub async fn saved(&self, button: &str) -> Vec<u8> {
        let folder = tempfile::tempdir_in(self.desktop.home()).unwrap();
        let file = folder.path().join("saved");
        self.click(button).await;
        self.desktop.save_as(&file).await;
        self.wait_for_text(&format!("Saved to {}", file.display())).await;
        fs::read(file).unwrap()
    }

    /// What Ctrl+V pastes, once that has `part` in it.
    pub async fn pasted(&self, part: &str) -> String {
        let add_field = "window.pasted = document.createElement('textarea');
            pasted.style.position = 'fixed';
            pasted.style.top = 0;
            pasted.onpaste = (event) => {
                event.preventDefault();
                pasted.title = event.clipboardData.getData('text/plain');
            };
            document.body.append(pasted);
            pasted.focus()";
        self.eval(add_field, Value::Null).await;
        let text = eventually(&format!("{part:?} on the clipboard"), async || {
            self.desktop.input(&["key", "ctrl+v"]);
            let text = self.eval("return pasted.title", Value::Null).await;
            text.as_str().filter(|text| text.contains(part)).map(str::to_owned)
        })
        .await;
        self.eval("pasted.remove()", Value::Null).await;
        text
    }

    /// What scrolls sideways, and each button of a header or footer that is out of sight.
    pub async fn misfits(&self) -> Vec<String> {
        let script = "const all = (selector) => [...document.querySelectorAll(selector)];
            const tooWide = all('body, .sidebar > div, .runs, .detail, dialog, .dialog-body')
                .filter((it) => it.scrollWidth > it.clientWidth);
            const outside = all('header button, footer button').filter((it) => {
                const box = it.getBoundingClientRect();
                const over = document.elementFromPoint(box.right - 4, box.bottom - 4);
                const isCovered = it.closest('dialog') && over?.closest('.notice');
                return isCovered || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
            });
            return [...tooWide, ...outside].map((it) => `does not fit: ${it.outerHTML.slice(0, 80)}`)";
        serde_json::from_value(self.eval(script, Value::Null).await).unwrap()
    }
}
