//! The window as the desktop has it: its size, and real keys and a real pointer.

use serde_json::{Value, json};

use crate::support::App;

impl App<'_> {
    pub async fn resize(&self, width: u32, height: u32) {
        self.desktop.on_window("windowsize", &[&width.to_string(), &height.to_string()]);
        self.wait_for_value("return [innerWidth, innerHeight]", json!([width, height])).await;
    }

    /// Puts the real pointer on the middle of an element.
    pub async fn point_at(&self, selector: &str, name: &str) {
        let script = "const { x, y, width, height } = arguments[0].getBoundingClientRect();
            return [x + width / 2, y + height / 2].map((it) => String(Math.floor(it)))";
        let place = self.eval(script, json!(self.find(selector, name).await)).await;
        let [x, y]: [String; 2] = serde_json::from_value(place).unwrap();
        self.desktop.input(&["mousemove", "--window", &self.desktop.window().unwrap(), &x, &y]);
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
            if (!it.matches(':is(button, input, select, textarea, hr):focus-visible')) return '';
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
