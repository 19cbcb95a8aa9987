//! Uses the page as a person does: by what things are called, waiting until they are there.

use fantoccini::elements::Element;
use fantoccini::key::Key;
use serde_json::json;
use taskwatch_testkit::eventually;

use super::App;

const PRESSABLE: &str = "button, a[href], summary, input[type=checkbox], input[type=radio], \
    [role=button], [role=tab], [role=option], [role=menuitem], [role=checkbox], [role=radio], \
    [role=switch], [role=combobox]";
const EDITABLE: &str = "input:not([type=checkbox], [type=radio]), textarea, [role=textbox]";

const SELECT_CONTENT: &str = "const [field] = arguments; field.focus(); \
    if (field.select) field.select(); else getSelection().selectAllChildren(field);";

/// The key under which WebDriver returns an element.
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

type Attempt<T> = anyhow::Result<T>;

impl App<'_> {
    /// Clicks the button, link, tab, option or checkbox of that name.
    pub async fn click(&self, name: &str) {
        eventually(&format!("{name:?} to take a click"), async || -> Attempt<()> {
            let control = self.find_now(PRESSABLE, name).await?;
            let clicked = control.click().await;
            // The driver does not scroll to a control of which a sliver shows.
            if clicked.is_err() {
                let scroll = "arguments[0].scrollIntoView({ block: 'center' })";
                self.client.execute(scroll, vec![json!(control)]).await?;
            }
            Ok(clicked?)
        })
        .await;
    }

    /// Types `text` in place of what the field with that label holds.
    pub async fn fill(&self, label: &str, text: &str) {
        eventually(&format!("the field {label:?} to take text"), async || -> Attempt<()> {
            let field = self.find_now(EDITABLE, label).await?;
            self.client.execute(SELECT_CONTENT, vec![json!(field)]).await?;
            Ok(field.send_keys(&format!("{}{text}", Key::Backspace)).await?)
        })
        .await;
    }

    /// Chooses an option of the select with that label. One that takes several stays open.
    pub async fn choose(&self, label: &str, option: &str) {
        eventually(&format!("{label:?} to offer {option:?}"), async || -> Attempt<()> {
            if let Ok(closed) = self.find_now("[role=combobox][aria-expanded=false]", label).await {
                closed.click().await?;
            }
            Ok(self.find_now(".select-list [role=option]", option).await?.click().await?)
        })
        .await;
    }

    /// Leaves the overview, on which the window opens. It works under a dialog too.
    pub async fn show_all_runs(&self) {
        let script = "const all = [...document.querySelectorAll('.sidebar button')]
                .find((it) => it.textContent.startsWith('All runs'));
            if (all?.ariaCurrent === 'false') all.click();
            return all?.ariaCurrent";
        eventually("the view All runs", async || {
            self.client.execute(script, vec![]).await.is_ok_and(|current| current == "true")
        })
        .await;
    }

    /// Loads the page afresh, and goes back to all runs.
    pub async fn reload(&self) {
        self.client.refresh().await.expect("the page reloads");
        self.show_all_runs().await;
    }

    /// Waits for an element that matches a CSS selector and has that name. See `find.js`.
    pub async fn find(&self, selector: &str, name: &str) -> Element {
        let what = format!("{selector} named {name:?}");
        eventually(&what, async || self.find_now(selector, name).await).await
    }

    /// The page's visible text, with each run of white space as one space.
    pub async fn text(&self) -> String {
        eventually("the page's text", async || self.text_now().await).await
    }

    pub async fn wait_for_text(&self, text: &str) {
        self.wait_until_shown_is(true, text, &format!("the text {text:?}")).await;
    }

    pub async fn wait_until_gone(&self, text: &str) {
        self.wait_until_shown_is(false, text, &format!("the text {text:?} to go")).await;
    }

    async fn wait_until_shown_is(&self, shown: bool, text: &str, what: &str) {
        eventually(what, async || -> Attempt<()> {
            let page = self.text_now().await?;
            anyhow::ensure!(page.contains(text) == shown, "the page reads {page:?}");
            Ok(())
        })
        .await;
    }

    async fn text_now(&self) -> Attempt<String> {
        let text = self.client.execute("return document.body.innerText", vec![]).await?;
        let words: Vec<_> = text.as_str().unwrap_or_default().split_whitespace().collect();
        Ok(words.join(" "))
    }

    async fn find_now(&self, selector: &str, name: &str) -> Attempt<Element> {
        let script = concat!(include_str!("find.js"), "return find(...arguments);");
        let found = self.client.execute(script, vec![json!(selector), json!(name)]).await?;
        match found[ELEMENT_KEY].as_str() {
            Some(id) => Ok(Element::from_element_id(self.client.clone(), id.to_owned().into())),
            None => anyhow::bail!("the page offers {found}"),
        }
    }
}
