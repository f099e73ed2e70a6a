//! The prompt.

use super::completion::{Completion, complete};
use super::highlight::highlighted;
use super::runner::{Pace, Runner};
use crate::error::{ErrorKind, Result, Source};
use crate::render::terminal::{BOLD, CODE};
use crate::session::Session;
use crate::syntax::parse;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Context, Editor};
use std::borrow::Cow;

struct Assistant {
    session: Session,
    /// The lines so far of a statement that goes on.
    pending: String,
}

impl rustyline::Helper for Assistant {}
impl rustyline::validate::Validator for Assistant {}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        match complete(
            &format!("{}{}", self.pending.replace('\n', " "), &line[..position]),
            &self.session,
        ) {
            Completion::Path => FilenameCompleter::new().complete_path(line, position),
            Completion::Words(start, words) => {
                let pairs = words.into_iter().map(|word| Pair {
                    display: word.clone(),
                    replacement: word,
                });
                Ok((start.saturating_sub(self.pending.len()), pairs.collect()))
            }
        }
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlighted(line, &self.session).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{BOLD}{prompt}{BOLD:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn greet(runner: &Runner) -> Result<()> {
    runner.console.narrate(|screen| {
        let line =
            |statement: &str, what: &str| format!("  {}{what}\n", screen.paint(CODE, &format!("{statement:38}")));
        let first_steps = match &runner.session.state.table {
            Some(_) => {
                line("describe", "look at the table") + &line("y ~ a + b", "fit a model, with its columns' names")
            }
            None => {
                line("load credit", "built-in data, or load \"file.csv\"")
                    + &line("Balance ~ Rating + Income + Student", "fit a model")
            }
        };
        let name = screen.paint(BOLD, &format!("rgs {}", env!("CARGO_PKG_VERSION")));
        format!(
            "{name}, a regression workbench. Try:\n{first_steps}{}Tab completes, Ctrl-C cancels, Ctrl-D leaves.\n",
            line("help", "list the commands")
        )
    })
}

pub fn run(runner: &mut Runner, is_fresh: bool) -> Result<()> {
    let broken = |cause: ReadlineError| error!("the prompt failed: {cause}"; "run a script instead: rgs FILE.rgs");
    let colours = if runner.console.screen().colour {
        ColorMode::Enabled
    } else {
        ColorMode::Disabled
    };
    let config = Config::builder()
        .max_history_size(5000)
        .map_err(broken)?
        .completion_type(CompletionType::List)
        .color_mode(colours)
        .build();
    let mut editor: Editor<Assistant, FileHistory> = Editor::with_config(config).map_err(broken)?;
    let history = crate::table::datasets::home()
        .filter(|home| std::fs::create_dir_all(home).is_ok())
        .map(|home| home.join("history"));
    // A missing or unwritable history is no reason to refuse a session.
    let _ = history.as_ref().map(|path| editor.load_history(path));
    if is_fresh {
        greet(runner)?;
    }
    let mut pending = String::new();
    loop {
        editor.set_helper(Some(Assistant {
            session: runner.session.clone(),
            pending: pending.clone(),
        }));
        match editor.readline(if pending.is_empty() { "rgs> " } else { " ... " }) {
            Ok(line) => pending.extend([&line, "\n"]),
            Err(ReadlineError::Interrupted) => pending.clear(),
            Err(ReadlineError::Eof) if pending.is_empty() => return Ok(()),
            Err(ReadlineError::Eof) => parse(&Source::new("prompt", std::mem::take(&mut pending)))
                .map_or_else(|error| runner.console.error(&error), drop),
            Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                runner
                    .console
                    .error(&error!("that was not UTF-8"; "set the terminal's encoding to UTF-8"))
            }
            Err(cause) => return Err(broken(cause)),
        }
        let source = Source::new("prompt", pending.trim_end());
        if parse(&source).is_err_and(|error| error.kind == ErrorKind::Incomplete) {
            continue;
        }
        pending.clear();
        if editor.add_history_entry(&source.text).unwrap_or(false) {
            let _ = history.as_ref().map(|path| editor.append_history(path));
        }
        if source.text.is_empty() {
            continue;
        }
        runner.settle();
        runner.console.start_afresh();
        match runner.run(&source, Pace::Quiet) {
            Err(error) if error.kind == ErrorKind::Quit => return Ok(()),
            Err(error) => runner.console.error(&error),
            Ok(()) => {}
        }
    }
}
