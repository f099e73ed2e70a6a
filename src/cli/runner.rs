//! Runs statements where a person is watching: with an echo, a progress bar and Ctrl-C.

use super::STACK_BYTES;
use super::console::Console;
use super::highlight::highlighted;
use crate::context::{checkpoint, set_interrupted};
use crate::error::{Error, ErrorKind, Result, Source};
use crate::render::terminal::DIM;
use crate::render::{harmless, prose};
use crate::session::{Passage, Session, passages};
use crate::syntax::{Statement, parse};
use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Quiet,
    Echo,
    Step,
}

pub struct Runner {
    pub session: Session,
    pub console: Arc<Console>,
    is_watched: bool,
    /// An interrupted statement that has not yet reached a checkpoint.
    abandoned: Option<JoinHandle<()>>,
}

impl Runner {
    pub fn new(session: Session, console: Arc<Console>, has_prompt: bool) -> Self {
        let is_watched = has_prompt || std::io::stderr().is_terminal();
        // Without the handler Ctrl-C ends the process, which is still a way out.
        let is_watched = is_watched && ctrlc::set_handler(|| set_interrupted(true)).is_ok();
        Self {
            session,
            console,
            is_watched,
            abandoned: None,
        }
    }

    /// Stops at the first error.
    pub fn run(&mut self, source: &Arc<Source>, pace: Pace) -> Result<()> {
        let statements = parse(source)?;
        for (index, passage) in passages(&statements).enumerate() {
            match passage {
                Passage::Prose(_) if pace != Pace::Step => {}
                Passage::Prose(lines) => {
                    self.pause(index > 0)?;
                    let report = prose::to_report(&self.session.prose(lines)?);
                    self.console.narrate(|screen| {
                        format!(
                            "{}{}\n",
                            if index > 0 { "\n" } else { "" },
                            screen.render(&report)
                        )
                    })?;
                }
                Passage::Code(run) => {
                    // The reader gets a moment with the question, and with each result, before the next statement.
                    for (place, statement) in run.iter().enumerate() {
                        self.pause(
                            pace == Pace::Step && (place == 0 || self.console.has_shown_a_block()),
                        )?;
                        if pace != Pace::Quiet {
                            self.echo(statement)?;
                        }
                        self.execute(statement)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Waits for Enter, if there is someone to press it.
    fn pause(&self, is_wanted: bool) -> Result<()> {
        if !is_wanted || !std::io::stdin().is_terminal() {
            return Ok(());
        }
        match rustyline::DefaultEditor::new()
            .and_then(|mut editor| editor.readline("(Enter goes on, q stops) "))
        {
            Ok(answer) if !answer.trim().eq_ignore_ascii_case("q") => {
                // Rubs out the question.
                self.console.aside(if self.console.error_screen().colour {
                    "\x1b[A\x1b[2K"
                } else {
                    ""
                });
                Ok(())
            }
            _ => Err(Error::new("stopped").of_kind(ErrorKind::Quit)),
        }
    }

    fn echo(&self, statement: &Statement) -> Result<()> {
        let gap = if self.console.has_shown_a_block() {
            "\n"
        } else {
            ""
        };
        self.console.narrate(|screen| {
            let text = harmless(&statement.span.text().replace('\r', ""));
            let lines = text.lines().enumerate().map(|(index, line)| {
                let shown = if screen.colour {
                    highlighted(line, &self.session)
                } else {
                    line.to_owned()
                };
                format!(
                    "{} {shown}\n",
                    screen.paint(DIM, if index == 0 { "rgs>" } else { " ..." })
                )
            });
            gap.to_owned() + &lines.collect::<String>()
        })
    }

    /// Forgets a Ctrl-C, once the statement that it stopped has ended.
    pub fn settle(&mut self) {
        self.abandoned.take().map(JoinHandle::join);
        set_interrupted(false);
    }

    /// The statement works on a copy of the session in another thread. Ctrl-C can then give the prompt back at once,
    /// even from inside a library call that cannot be interrupted.
    pub fn execute(&mut self, statement: &Statement) -> Result<()> {
        const TICK: Duration = Duration::from_millis(60);
        if !self.is_watched {
            return self.session.execute(statement);
        }
        let (mut draft, statement, (sender, receiver)) =
            (self.session.clone(), statement.clone(), channel());
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let outcome = draft.execute(&statement);
                // Nobody listens once the statement is abandoned.
                let _ = sender.send(outcome.map(|()| draft));
            })?;
        let (started, mut grace) = (Instant::now(), 2);
        let outcome = loop {
            match receiver.recv_timeout(TICK) {
                Ok(outcome) => break outcome.map(|draft| self.session = draft),
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(error!("internal fault"; "this is a bug in rgs"));
                }
                Err(RecvTimeoutError::Timeout) if checkpoint().is_err() && grace == 0 => {
                    self.abandoned = Some(worker);
                    break checkpoint();
                }
                Err(RecvTimeoutError::Timeout) if checkpoint().is_err() => grace -= 1,
                Err(RecvTimeoutError::Timeout) if started.elapsed().as_secs() >= 1 => {
                    self.console.show_progress()
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        self.console.aside("");
        outcome
    }
}
