//! Starts a worker on a hand-in, holds it to the limits, and keeps what it reports.

use super::hand_in::Part;
use super::limits::Gauge;
use super::protocol::{Brief, Event, Limits};
use crate::cli::arguments::WORKER_SUBCOMMAND;
use crate::error::Result;
use crate::words::trimmed;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

/// How often memory is read. No more than some tens of megabytes can be filled in between.
const TICK: Duration = Duration::from_millis(10);
/// The later errors mostly follow from the first.
const MOST_ERRORS_KEPT: usize = 5;
/// Enough that a worker seldom waits for its events to be read.
const EVENTS_QUEUED: usize = 256;

pub struct Outcome {
    /// For each exercise, why it failed.
    pub faults: Vec<Option<String>>,
    /// The first ones, with their places.
    pub errors: Vec<(String, String)>,
    pub errors_left_out: usize,
    /// Why the hand-in did not run to its end.
    pub stop: Option<String>,
}

impl Outcome {
    /// Before any verdict.
    fn new(exercises: usize) -> Self {
        Self {
            faults: vec![Some("No answer was reached.".into()); exercises],
            errors: Vec::new(),
            errors_left_out: 0,
            stop: None,
        }
    }

    fn add_error(&mut self, place: String, message: String) {
        if self.errors.len() < MOST_ERRORS_KEPT {
            self.errors.push((place, message));
        } else {
            self.errors_left_out += 1;
        }
    }
}

/// An error is the marker's or the key's, and never the hand-in's.
pub fn supervise(brief: &Brief, parts: &[Part]) -> Result<Outcome> {
    let mut worker = Worker::start()?;
    worker.send(brief)?;
    worker.send(&parts)?;
    let bytes_held = match worker.events.recv() {
        Ok(Event::Started { bytes_held }) => bytes_held,
        Ok(Event::KeyFailed(message)) => {
            refuse!("the key failed when it was run again: {message}";
                "it runs once for each hand-in, and must do the same each time")
        }
        _ => refuse!("the process for a hand-in ended before it had run the key";
            "there may be too little free memory"),
    };
    let mut watch = Watch {
        limits: brief.limits,
        started: Instant::now(),
        last_reading: Instant::now(),
        gauge: Gauge::of(worker.process.id()),
        bytes_held_by_key: bytes_held,
    };
    Ok(worker.follow(&mut watch, Outcome::new(brief.rubrics.len())))
}

/// Ended when it is dropped.
struct Worker {
    process: Child,
    events: Receiver<Event>,
}

impl Worker {
    fn start() -> Result<Self> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg(WORKER_SUBCOMMAND)
            .env("RGS_OFFLINE", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| error!("cannot start a process for the hand-in: {cause}"))?;
        let events = listen(process.stdout.take().expect("it is piped"));
        Ok(Self { process, events })
    }

    fn send(&mut self, message: &impl serde::Serialize) -> Result<()> {
        let line = serde_json::to_string(message).map_err(|cause| {
            error!("cannot pass the key on: {cause}"; "give its folder and files Unicode names")
        })?;
        let input = self.process.stdin.as_mut().expect("it is piped");
        Ok(writeln!(input, "{line}")?)
    }

    /// Until the worker ends or is ended. What it reported before that still counts.
    fn follow(&mut self, watch: &mut Watch, mut outcome: Outcome) -> Outcome {
        let mut place = String::from("while it was read");
        let mut breach = None;
        loop {
            match self.events.recv_timeout(TICK) {
                Ok(Event::Finished) => return outcome,
                Ok(Event::At(now)) => place = now,
                Ok(Event::Verdict { exercise, fault }) => outcome.faults[exercise] = fault,
                Ok(Event::Error { place, message }) => outcome.add_error(place, message),
                Ok(Event::Started { .. } | Event::KeyFailed(_)) => {}
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            breach = breach.or_else(|| watch.breach());
            if breach.is_some() {
                self.end();
            }
        }
        let cause = breach.unwrap_or_else(|| "it crashed, perhaps for want of memory".into());
        outcome.stop = Some(format!("stopped {place}: {cause}"));
        outcome
    }

    fn end(&mut self) {
        // These fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

fn listen(output: ChildStdout) -> Receiver<Event> {
    let (sender, receiver) = sync_channel(EVENTS_QUEUED);
    std::thread::spawn(move || {
        let lines = BufReader::new(output).lines().map_while(|line| line.ok());
        let mut events = lines.map_while(|line| serde_json::from_str(&line).ok());
        events.try_for_each(|event| sender.send(event))
    });
    receiver
}

struct Watch {
    limits: Limits,
    started: Instant,
    last_reading: Instant,
    gauge: Gauge,
    bytes_held_by_key: u64,
}

impl Watch {
    fn breach(&mut self) -> Option<String> {
        if self.started.elapsed() > self.limits.total_time() {
            let seconds = trimmed(self.limits.time.as_secs_f64(), 7);
            return Some(format!(
                "it passed the time limit of {seconds} s (--timeout)"
            ));
        }
        if self.last_reading.elapsed() < TICK {
            return None;
        }
        self.last_reading = Instant::now();
        let megabytes = self.limits.bytes / 1_000_000;
        (self.gauge.bytes_held() > self.bytes_held_by_key + self.limits.bytes)
            .then(|| format!("it passed the memory limit of {megabytes} MB (--memory)"))
    }
}
