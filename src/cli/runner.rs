//! Runs statements where a person is watching: with an echo, a progress bar and Ctrl-C.

use super::console::{Console, lock};
use super::highlight::highlighted;
use crate::context::Context;
use crate::error::{Error, Result, Source};
use crate::render::harmless;
use crate::render::terminal::{DIM, Screen};
use crate::session::{Passage, Session, passages};
use crate::syntax::Statement;
use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The deepest expression that the parser accepts takes about 30 MB. This has room for one in a
/// statement, in the last of its open calls and in a formula passed to that, besides the calls
/// between them. Only the pages that are touched take memory.
pub const STACK_BYTES: usize = 160 << 20;

/// How often a running statement is looked in on, which is enough for a spinner to turn smoothly.
const TICK: Duration = Duration::from_millis(60);
/// An interrupted statement gets this many more ticks to reach a checkpoint: too few to notice.
const GRACE_TICKS: usize = 2;
/// A quicker statement would only flash its bar.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Results only.
    Quiet,
    /// Each statement before its result.
    Echo,
}

pub struct Runner {
    pub session: Session,
    pub console: Arc<Console>,
    is_watched: bool,
    /// The session's context, where the handler of Ctrl-C can reach it.
    interruptible: Arc<Mutex<Context>>,
}

impl Runner {
    pub fn new(session: Session, console: Arc<Console>, has_prompt: bool) -> Self {
        if has_prompt {
            console.expect_prompt();
        }
        let interruptible = Arc::new(Mutex::new(session.context.clone()));
        let mut is_watched = has_prompt || std::io::stderr().is_terminal();
        if is_watched {
            let reached = interruptible.clone();
            // Without the handler Ctrl-C ends the process, which is still a way out.
            is_watched = ctrlc::set_handler(move || lock(&reached).interrupt()).is_ok();
        }
        Self {
            session,
            console,
            is_watched,
            interruptible,
        }
    }

    /// Stops at the first error.
    pub fn run(&mut self, source: &Arc<Source>, pace: Pace) -> Result<()> {
        for passage in passages(&self.session.parse(source)?) {
            match passage {
                Passage::Prose(lines) => self.session.narrate(lines)?,
                Passage::Code(statements) => {
                    for statement in statements {
                        self.run_statement(statement, pace)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn run_statement(&mut self, statement: &Statement, pace: Pace) -> Result<()> {
        if pace == Pace::Echo {
            self.echo(statement)?;
        }
        self.execute(statement)
    }

    fn echo(&self, statement: &Statement) -> Result<()> {
        if statement.exercise().is_some() {
            self.console.leave_gap();
        }
        let Some(code) = statement.code() else {
            return Ok(());
        };
        let follows_a_block = self.console.has_shown_a_block();
        let gap = if follows_a_block { "\n" } else { "" };
        self.console
            .narrate(|screen| format!("{gap}{}", self.as_if_typed(&code, screen)))
    }

    fn as_if_typed(&self, code: &str, screen: &Screen) -> String {
        let text = harmless(&code.replace('\r', ""));
        let mut typed = String::new();
        for (index, line) in text.lines().enumerate() {
            let prompt = screen.paint(DIM, if index == 0 { "rgs>" } else { " ..." });
            let line = if screen.colour {
                highlighted(line, &self.session)
            } else {
                line.to_owned()
            };
            typed += &format!("{prompt} {line}\n");
        }
        typed
    }

    /// Forgets a Ctrl-C. A statement that it stopped keeps the old context, and so stays stopped.
    pub fn start_afresh(&mut self) {
        self.session.context = Context::default();
        *lock(&self.interruptible) = self.session.context.clone();
        self.console.start_afresh();
    }

    pub fn execute(&mut self, statement: &Statement) -> Result<()> {
        if !self.is_watched {
            return self.session.execute(statement);
        }
        let statement = statement.clone();
        let work = move |mut draft: Session| draft.execute(&statement).map(|()| draft);
        let outcome = watched(&self.session, work, &|is_slow| {
            if is_slow {
                self.console.show_progress(self.session.context.status());
            }
        });
        self.console.clear_progress();
        self.session = outcome?;
        Ok(())
    }
}

/// Works on a copy of the session in another thread. An interrupt can then end the wait at once,
/// even from inside a library call that cannot be interrupted. Meanwhile `on_tick` is told whether
/// the work has taken long enough to show its progress.
pub fn watched<T: Send + 'static>(
    session: &Session,
    work: impl FnOnce(Session) -> Result<T> + Send + 'static,
    on_tick: &dyn Fn(bool),
) -> Result<T> {
    let copy = session.clone();
    let (sender, receiver) = channel();
    spawn(move || {
        // Nobody listens once the work is abandoned.
        let _ = sender.send(work(copy));
    })?;
    let started = Instant::now();
    let mut grace_ticks = GRACE_TICKS;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(internal_fault()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        match session.context.checkpoint() {
            Ok(()) => on_tick(started.elapsed() >= PROGRESS_DELAY),
            Err(interruption) if grace_ticks == 0 => return Err(interruption),
            Err(_) => grace_ticks -= 1,
        }
    }
}

/// Starts a thread whose stack is large enough to run statements.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    Ok(builder.spawn(work)?)
}

/// For a thread that ended without an answer.
pub fn internal_fault() -> Error {
    error!("internal fault"; "this is a bug in rgs")
}
