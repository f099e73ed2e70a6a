//! The prompt.

use super::completion::{Completion, complete, last_statement};
use super::console::Console;
use super::highlight::highlighted;
use super::runner::{Pace, Runner};
use crate::datasets;
use crate::error::{Error, ErrorKind, Result, Source};
use crate::render::terminal::{BOLD, CODE, DIM, Screen};
use crate::render::{one_line, truncated};
use crate::session::Session;
use crate::syntax::parse;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::{FileHistory, History};
use rustyline::{ColorMode, CompletionType, Config, Editor};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

/// Months of use, in a file that still loads at once.
const HISTORY_ENTRIES: usize = 5000;
/// The longest statement in the greeting, and a gap.
const GREETING_COLUMN: usize = 38;
const PROMPT: &str = "rgs> ";

pub fn run(runner: &mut Runner, is_fresh: bool) -> Result<()> {
    let console = runner.console.clone();
    let mut prompt = Prompt::new(console.screen().colour)?;
    if is_fresh {
        let has_table = runner.session.state.table.is_some();
        console.narrate(|screen| greeting(has_table, screen))?;
    }
    while let Some(source) = prompt.read_entry(&runner.session, &console, "")? {
        if source.text.is_empty() {
            continue;
        }
        runner.start_afresh();
        match runner.run(&source, Pace::Quiet) {
            Err(error) if error.kind == ErrorKind::Quit => break,
            Err(error) => console.error(&error),
            Ok(()) => {}
        }
    }
    Ok(())
}

fn greeting(has_table: bool, screen: &Screen) -> String {
    let first_steps = if has_table {
        [
            ("describe", "look at the table"),
            ("y ~ a + b", "fit a model, with its columns' names"),
        ]
    } else {
        [
            ("load credit", "built-in data, or load \"file.csv\""),
            ("Balance ~ Rating + Income + Student", "fit a model"),
        ]
    };
    let name = screen.paint(BOLD, &format!("rgs {}", env!("CARGO_PKG_VERSION")));
    let mut text = format!("{name}, a regression workbench. Try:\n");
    for (statement, purpose) in first_steps
        .into_iter()
        .chain([("help", "list the commands")])
    {
        let statement = screen.paint(CODE, &format!("{statement:GREETING_COLUMN$}"));
        text += &format!("  {statement}{purpose}\n");
    }
    text + "Tab completes, Ctrl-C cancels, Ctrl-D leaves.\n"
}

/// The line editor and its history. A missing or unwritable history is no reason to refuse a
/// session, so its failures are ignored.
pub struct Prompt {
    editor: Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

impl Prompt {
    pub fn new(has_colour: bool) -> Result<Self> {
        let colours = if has_colour {
            ColorMode::Enabled
        } else {
            ColorMode::Disabled
        };
        let config = Config::builder()
            .max_history_size(HISTORY_ENTRIES)
            .map_err(prompt_failed)?
            .completion_type(CompletionType::List)
            .color_mode(colours)
            .build();
        let mut editor = Editor::with_config(config).map_err(prompt_failed)?;
        let history = history_file();
        if let Some(path) = &history {
            let _ = editor.load_history(path);
        }
        Ok(Self { editor, history })
    }

    /// Reads lines until no statement is left unfinished. `None` when the user leaves. The status
    /// stands beside the prompt until something is typed.
    pub fn read_entry(
        &mut self,
        session: &Session,
        console: &Console,
        status: &str,
    ) -> Result<Option<Arc<Source>>> {
        // The last column is left free, or the terminal would start a new row.
        let room = console.screen().width - PROMPT.len() - 2;
        let status = truncated(&one_line(status), room);
        if !status.is_empty() && !console.can_erase() {
            console.write_page(&format!("{status}\n"))?;
        }
        let mut pending = String::new();
        loop {
            match self.read_line(session, &pending, &status) {
                Ok(line) => pending.extend([&line, "\n"]),
                Err(ReadlineError::Eof) if pending.is_empty() => return Ok(None),
                Err(ReadlineError::Interrupted) => pending.clear(),
                Err(ReadlineError::Eof) => {
                    // Says what the statement still lacked.
                    if let Err(error) = parse(&Source::new("prompt", &pending)) {
                        console.error(&error);
                    }
                    pending.clear();
                }
                Err(ReadlineError::Io(cause))
                    if cause.kind() == std::io::ErrorKind::InvalidData =>
                {
                    let error =
                        error!("that was not UTF-8"; "set the terminal's encoding to UTF-8");
                    console.error(&error);
                }
                Err(cause) => return Err(prompt_failed(cause)),
            }
            // A line that was cancelled is not an empty one, which would turn a lesson's page.
            if pending.is_empty() {
                continue;
            }
            let source = Source::new("prompt", pending.trim_end());
            let goes_on = parse(&source).is_err_and(|error| error.kind == ErrorKind::Incomplete);
            if !goes_on {
                self.remember(&source.text);
                return Ok(Some(source));
            }
        }
    }

    fn read_line(
        &mut self,
        session: &Session,
        pending: &str,
        status: &str,
    ) -> rustyline::Result<String> {
        self.editor.set_helper(Some(Assistant {
            session: session.clone(),
            pending: pending.to_owned(),
            status: status.to_owned(),
        }));
        let prompt = if pending.is_empty() { PROMPT } else { " ... " };
        self.editor.readline(prompt)
    }

    fn remember(&mut self, entry: &str) {
        let is_new = self.editor.add_history_entry(entry).unwrap_or(false);
        if is_new && let Some(path) = &self.history {
            let _ = self.editor.append_history(path);
            // That has cut the file to its limit. Keeping it there would rewrite it for each entry.
            let _ = self.editor.history_mut().set_max_len(usize::MAX);
        }
    }
}

/// Makes the file's folder, if need be.
fn history_file() -> Option<PathBuf> {
    let home = datasets::home()?;
    std::fs::create_dir_all(&home).ok()?;
    Some(home.join("history"))
}

fn prompt_failed(cause: ReadlineError) -> Error {
    error!("the prompt failed: {cause}"; "run a script instead: rgs FILE.rgs")
}

/// Completes and colours the line that is being typed.
struct Assistant {
    session: Session,
    /// The lines so far of a statement that goes on.
    pending: String,
    status: String,
}

impl rustyline::Helper for Assistant {}
impl rustyline::validate::Validator for Assistant {}

/// A hint that no key turns into text.
struct Status(String);

impl Hint for Status {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Status;

    fn hint(&self, line: &str, _: usize, _: &rustyline::Context) -> Option<Status> {
        let is_shown = !self.status.is_empty() && line.is_empty() && self.pending.is_empty();
        is_shown.then(|| Status(format!(" {}", self.status)))
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let text = last_statement(&(self.pending.clone() + &line[..position]));
        match complete(&text, &self.session) {
            Completion::Path => FilenameCompleter::new().complete_path(line, position),
            Completion::Words { start, words } => {
                let start_in_line = position.saturating_sub(text.len() - start);
                Ok((start_in_line, words.into_iter().map(candidate).collect()))
            }
        }
    }
}

fn candidate(word: String) -> Pair {
    Pair {
        display: word.clone(),
        replacement: word,
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlighted(line, &self.session).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{BOLD}{prompt}{BOLD:#}").into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{DIM}{hint}{DIM:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
