//! Puts a question to the person at the terminal, line by line.

use serde_json::{Map, Value};
use taskwatch_api::{Answer, ErrorCode, InputView, Question, command};

use super::Follower;
use crate::commands::form::{self, Field};
use crate::commands::terminal::escape::exact_json;
use crate::commands::terminal::keyboard::{Keyboard, is_yes};
use crate::commands::terminal::output::{note, prompt};
use crate::commands::terminal::text::labelled;
use crate::commands::{CliResult, Failure, inputs, values, words};

/// Returns once the input is answered, closed by something else, or left for later.
pub(super) async fn in_place(
    follower: &mut Follower<'_>,
    keyboard: &mut Keyboard,
    input: &InputView,
) -> CliResult {
    if !keyboard.is_in_foreground() {
        note(&inputs::describe(input));
        return Ok(());
    }
    keyboard.discard_typed();
    let run = &follower.run;
    let arguments = Some(&run.arguments_preview).filter(|preview| !preview.is_empty());
    let arguments = arguments.map(|preview| format!(" ({preview})")).unwrap_or_default();
    note(&format!("{}{arguments} on {} asks:", words::tool(run), run.server));
    note(&labelled("", 2, &words::question(input)));

    match (Interview { follower, keyboard, input }).conduct().await {
        Ok(()) => {}
        Err(Stop::Later) => {
            note(&format!("It stays in the inbox: {}", words::how_to_answer(input)))
        }
        Err(Stop::Closed(why)) => note(&why),
        Err(Stop::Failed(failure)) => return Err(failure),
    }
    Ok(())
}

enum Stop {
    Later,
    Closed(String),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure.error.code {
            ErrorCode::Conflict => Self::Closed(failure.error.message),
            _ => Self::Failed(failure),
        }
    }
}

struct Interview<'a, 'client> {
    follower: &'a mut Follower<'client>,
    keyboard: &'a mut Keyboard,
    input: &'a InputView,
}

impl Interview<'_, '_> {
    async fn conduct(&mut self) -> Result<(), Stop> {
        loop {
            // No choice is the default, so a stray Enter answers nothing.
            let choice =
                self.line("[a]ccept, [d]ecline, [c]ancel the request, or [l]ater? ").await?;
            let answer = match choice.trim().to_lowercase().as_str() {
                "a" | "accept" => self.acceptance().await?,
                "d" | "decline" => Some(self.refusal().await?),
                "c" | "cancel" => Some(Answer::Cancel),
                "l" | "later" => return Err(Stop::Later),
                _ => None,
            };
            let Some(answer) = answer else { continue };
            let input = self.input.id.clone();
            let answered = self.follower.client.execute(command::Answer { input, answer }).await;
            match answered.map_err(Failure::from) {
                Ok(()) => return Ok(()),
                Err(failure) if failure.error.code == ErrorCode::Conflict => Err(failure)?,
                Err(failure) => note(&failure.error.message),
            }
        }
    }

    async fn refusal(&mut self) -> Result<Answer, Stop> {
        if !matches!(self.input.question, Question::Call { .. }) {
            return Ok(Answer::Decline);
        }
        Ok(Answer::Refuse { reason: self.line("Tell the agent why (optional): ").await? })
    }

    /// Returns `None` if the person backs out, so that the choices are offered again.
    async fn acceptance(&mut self) -> Result<Option<Answer>, Stop> {
        match &self.input.question {
            Question::Form { .. } => self.fill_in().await,
            Question::Url { .. } | Question::Call { .. } => {
                Ok(Some(Answer::Accept { content: None }))
            }
            Question::Sampling { .. } => {
                let text = self.lines("Type the reply, and end with an empty line.").await?;
                Ok((!text.is_empty()).then(|| Answer::Reply {
                    text: text.join("\n"),
                    model: None,
                    cut_short: false,
                }))
            }
            Question::Roots => {
                let typed = self.lines("Type a folder on each line, and end with an empty one.");
                let typed: Vec<_> =
                    typed.await?.iter().map(|it| values::from_home(it.trim())).collect();
                let folders = values::folders(&typed).inspect_err(|error| note(&error.message));
                let folders = folders.ok().filter(|folders| !folders.is_empty());
                Ok(folders.map(|folders| Answer::Share { folders, save: false }))
            }
        }
    }

    async fn fill_in(&mut self) -> Result<Option<Answer>, Stop> {
        let mut content = Map::new();
        for field in form::fields(&self.input.fields) {
            self.fill_field(&field, &mut content).await?;
        }
        let content = Value::Object(content).to_string();
        let reply = self.line(&format!("Send {}? [y]es or [n]o: ", exact_json(&content))).await?;
        Ok(is_yes(&reply).then_some(Answer::Accept { content: Some(content) }))
    }

    /// Asks until the engine has nothing against the value.
    async fn fill_field(
        &mut self,
        field: &Field,
        content: &mut Map<String, Value>,
    ) -> Result<(), Stop> {
        note(&field.explanation());
        loop {
            match field.read(&self.line(&field.prompt()).await?) {
                Some(value) => content.insert(field.name.clone(), value),
                None => content.shift_remove(&field.name),
            };
            let (input, content) =
                (self.input.id.clone(), Value::from(content.clone()).to_string());
            let mut problems = self
                .follower
                .client
                .execute(command::CheckAnswer { input, content })
                .await
                .map_err(Failure::from)?;
            problems.retain(|problem| field.is_at(&problem.pointer));
            if problems.is_empty() {
                return Ok(());
            }
            problems.iter().for_each(|problem| note(&format!("  {}", problem.message)));
        }
    }

    async fn lines(&mut self, instruction: &str) -> Result<Vec<String>, Stop> {
        note(instruction);
        let mut lines = Vec::new();
        loop {
            match self.line("> ").await? {
                line if line.trim().is_empty() => return Ok(lines),
                line => lines.push(line),
            }
        }
    }

    async fn line(&mut self, label: &str) -> Result<String, Stop> {
        prompt(label);
        let stop = tokio::select! {
            line = self.keyboard.line() => match line {
                Some(line) => return Ok(line),
                None => Stop::Later,
            },
            closed = self.follower.until_closed(&self.input.id) => {
                self.keyboard.discard_typed();
                closed.map_or_else(Stop::Failed, Stop::Closed)
            }
        };
        note("");
        Err(stop)
    }
}
