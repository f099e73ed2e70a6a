//! Runs statements in copies of one session, and interrupts those that take too long.

use crate::axes::Shape;
use rgs::commands::SECTIONS;
use rgs::context::{Context, WORKER_STACK_BYTES};
use rgs::error::{ErrorKind, Result};
use rgs::model::Value;
use rgs::render::terminal::Screen;
use rgs::render::{Digits, report_of_all};
use rgs::session::{Output, Session};
use std::fmt;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::thread::Builder;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(15);
/// A quicker statement is run again, since other work on the machine only ever adds time.
const LONGEST_REPEATED: Duration = Duration::from_millis(300);

/// Draws what is shown, since that takes time too, and drops it.
struct Unseen;

impl Output for Unseen {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        let report = report_of_all(values, digits, context)?;
        std::hint::black_box(Screen::default().render(&report));
        Ok(())
    }

    fn write(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn receipt(&self, _: &[String]) {}
}

pub enum Outcome {
    Done(Duration),
    /// With the time from then until its work stopped.
    Interrupted(Duration),
    Refused(String),
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Done(time) => write!(formatter, "{:.3}", time.as_secs_f64()),
            Self::Interrupted(_) => write!(formatter, "over {}", PATIENCE.as_secs()),
            Self::Refused(_) => formatter.write_str("refused"),
        }
    }
}

pub struct Trial {
    session: Session,
    steps: usize,
    _folder: TempDir,
}

impl Trial {
    pub fn new(shape: Shape) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let mut session = Session::new(&SECTIONS, Arc::new(Unseen));
        session.folder = folder.path().to_owned();
        let made = session.execute_text("data", &shape.script());
        made.expect("the table is made");
        Self {
            session,
            steps: shape.steps,
            _folder: folder,
        }
    }

    pub fn time(&self, statement: &str) -> Outcome {
        match self.run(statement, PATIENCE) {
            Outcome::Done(first) if first < LONGEST_REPEATED => match self.run(statement, PATIENCE)
            {
                Outcome::Done(second) => Outcome::Done(first.min(second)),
                other => other,
            },
            outcome => outcome,
        }
    }

    /// A statement with `@` is written once for each step, with its number in that place.
    pub fn run(&self, statement: &str, patience: Duration) -> Outcome {
        let line = |step: usize| statement.replace('@', &step.to_string()) + "\n";
        let script: String = match statement.contains('@') {
            true => (1..=self.steps).map(line).collect(),
            false => statement.into(),
        };
        let (mut session, context) = (self.session.clone(), Context::default());
        session.context = context.clone();
        let (sender, receiver) = channel();
        let began = Instant::now();
        let work = move || sender.send(session.execute_text("case", &script));
        let thread = Builder::new().stack_size(WORKER_STACK_BYTES).spawn(work);
        let thread = thread.expect("a thread");
        let outcome = match receiver.recv_timeout(patience) {
            Ok(Ok(())) => Outcome::Done(began.elapsed()),
            Ok(Err(error)) => Outcome::Refused(error.message.clone()),
            Err(_) => {
                context.interrupt();
                match receiver.recv().expect("an outcome") {
                    Err(error) if error.kind != ErrorKind::Interrupted => {
                        Outcome::Refused(error.message.clone())
                    }
                    _ => Outcome::Interrupted(began.elapsed() - patience),
                }
            }
        };
        _ = thread.join();
        outcome
    }
}
