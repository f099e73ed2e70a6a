//! One Spark application, from its start to its end, and the passes that it runs.

use super::failures;
use super::link::{Link, Reply};
use super::submit::Submission;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::scan::Flow;
use std::io::ErrorKind;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How often a wait looks for an interrupt.
const TICK: Duration = Duration::from_millis(30);
/// How long Spark may run no task. A busy cluster takes a minute to start an executor.
const USUAL_PATIENCE: Duration = Duration::from_secs(120);
/// The time that it has to clear up, before it is killed.
const TIME_TO_STOP: Duration = Duration::from_secs(15);
/// What Spark logs at once of a standalone master. It would try twice more, and take a minute.
const NO_CONNECTION: &str = "Failed to connect to master";

pub struct Application {
    master: String,
    submission: Submission,
    /// `None` until the driver has called, and once the application is stopped.
    link: Option<Link>,
    patience: Duration,
    /// When a task was last known to run, or else the pass was asked for.
    last_busy: Instant,
    has_answered: bool,
    has_ended: bool,
}

impl Application {
    /// The first pass waits for it to be ready.
    pub fn start(master: &str) -> Result<Self> {
        Ok(Self {
            master: master.to_owned(),
            patience: patience()?,
            submission: Submission::start(master)?,
            link: None,
            last_busy: Instant::now(),
            has_answered: false,
            has_ended: false,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// As [`crate::scan::Cluster::run`].
    pub fn run(
        &mut self,
        job: &[u8],
        tasks: &[Vec<u8>],
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        context: &Context,
    ) -> Result<()> {
        self.last_busy = Instant::now();
        let replies = self.wait_for_link(context)?.ask(job, tasks);
        let outcome = self.follow(&replies, take, context);
        if let Some(link) = &mut self.link {
            link.cancel();
        }
        outcome
    }

    fn wait_for_link(&mut self, context: &Context) -> Result<&mut Link> {
        while self.link.is_none() {
            match self.submission.listener.accept() {
                Ok((stream, _)) => self.link = Some(Link::new(stream)?),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    self.look_in(context)?;
                    std::thread::sleep(TICK);
                }
                Err(cause) => return Err(cause.into()),
            }
        }
        Ok(self.link.as_mut().expect("the loop waits for it"))
    }

    fn follow(
        &mut self,
        replies: &Receiver<Reply>,
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        context: &Context,
    ) -> Result<()> {
        loop {
            match self.next_reply(replies, context)? {
                Reply::Answer(answer) => {
                    self.has_answered = true;
                    if take(&answer)?.is_break() {
                        return Ok(());
                    }
                }
                Reply::Busy => {}
                Reply::Done => {
                    self.submission.log.forget();
                    return Ok(());
                }
                Reply::WorkerFailed(why) => return Err(failures::of_worker(&why)),
                Reply::JobFailed(exception) => return Err(failures::of_job(&exception)),
                Reply::Ended(exception) => return Err(self.give_up(&exception)),
            }
            self.last_busy = Instant::now();
        }
    }

    fn next_reply(&mut self, replies: &Receiver<Reply>, context: &Context) -> Result<Reply> {
        loop {
            context.checkpoint()?;
            match replies.recv_timeout(TICK) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => self.look_in(context)?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.give_up("")),
            }
        }
    }

    /// Fails if there is no point in waiting longer.
    fn look_in(&mut self, context: &Context) -> Result<()> {
        context.checkpoint()?;
        if self.submission.has_exited() {
            return Err(self.give_up(""));
        }
        let log = &self.submission.log;
        // Of a list of masters, some may be down.
        if !self.has_answered && !self.master.contains(',') && log.mentions(NO_CONNECTION) {
            let error = failures::of_connection(&self.master, &log.useful_lines());
            self.stop();
            return Err(error);
        }
        if self.last_busy.elapsed() > self.patience {
            let lines = log.useful_lines();
            return Err(failures::of_wait(&self.master, self.patience, &lines));
        }
        Ok(())
    }

    /// For an application that has ended by itself, or is about to.
    fn give_up(&mut self, exception: &str) -> Error {
        self.stop();
        self.submission.log.wait_for_end();
        let ending = failures::Ending {
            master: &self.master,
            exception,
            status: self.submission.status(),
            log: self.submission.log.useful_lines(),
        };
        match self.has_answered {
            true => ending.after_start(),
            false => ending.at_start(),
        }
    }

    fn stop(&mut self) {
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        match self.link.take() {
            Some(link) => drop(link),
            None => self.submission.ask_to_exit(),
        }
        self.submission.wait(TIME_TO_STOP);
    }
}

impl Drop for Application {
    fn drop(&mut self) {
        self.stop();
    }
}

fn patience() -> Result<Duration> {
    let name = failures::PATIENCE_VARIABLE;
    let Some(typed) = std::env::var_os(name).filter(|typed| !typed.is_empty()) else {
        return Ok(USUAL_PATIENCE);
    };
    let seconds = typed.to_str().and_then(|typed| typed.parse().ok());
    match seconds {
        Some(seconds @ 1..) => Ok(Duration::from_secs(seconds)),
        _ => refuse!("{name} is {typed:?}"; "set it to a whole number of seconds, such as 600"),
    }
}
