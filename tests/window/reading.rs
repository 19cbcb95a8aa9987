//! Reads the page by selector or by script, for what has no name to be found by.

use serde_json::{Value, json};
use taskwatch_testkit::{LONGEST_WAIT, eventually};
use tokio::time::timeout;

use crate::support::App;

impl App<'_> {
    pub async fn wait_for_value(&self, script: &str, wanted: Value) {
        eventually(&format!("{wanted} from {script:?}"), async || {
            let found = self.eval(script, Value::Null).await;
            if found == wanted { Ok(()) } else { Err(format!("it gives {found}")) }
        })
        .await;
    }

    pub async fn wait_in(&self, selector: &str, text: &str) {
        eventually(&format!("{text:?} in {selector}"), async || {
            let shown = self.text_of(selector).await;
            if shown.contains(text) { Ok(()) } else { Err(format!("it reads {shown:?}")) }
        })
        .await;
    }

    pub async fn wait_for_count(&self, selector: &str, count: usize) {
        eventually(&format!("{count} of {selector}"), async || {
            let found = self.count(selector).await;
            if found == count { Ok(()) } else { Err(format!("there are {found}")) }
        })
        .await;
    }

    /// The visible text of all that matches, with each run of white space as one space.
    pub async fn text_of(&self, selector: &str) -> String {
        let script = "return [...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility()).map(it => it.innerText).join(' ')";
        let text = self.eval(script, json!(selector)).await;
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub async fn count(&self, selector: &str) -> usize {
        let count =
            self.eval("return document.querySelectorAll(arguments[0]).length", json!(selector));
        serde_json::from_value(count.await).unwrap()
    }

    pub async fn value_of(&self, label: &str) -> String {
        self.find("input, textarea", label).await.prop("value").await.unwrap().unwrap()
    }

    pub async fn eval(&self, script: &str, argument: Value) -> Value {
        timeout(LONGEST_WAIT, self.client.execute(script, vec![argument])).await.unwrap().unwrap()
    }
}
