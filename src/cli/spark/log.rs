//! What `spark-submit` prints, of which only the lines that could explain a failure are kept.

use crate::cli::console::lock;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Enough for a cause and what followed from it, and few enough to be read.
const MOST_LINES: usize = 8;
const MOST_CHARACTERS: usize = 400;
/// A process that has outlived `spark-submit` could hold its output open for ever.
const WAIT_FOR_LAST_LINES: Duration = Duration::from_millis(500);

/// What Spark says when all is well.
const ROUTINE: [&str; 9] = [
    " INFO ",
    " DEBUG ",
    " TRACE ",
    "Using incubator modules",
    "default log4j profile",
    "Setting default log level",
    "To adjust logging level",
    "NativeCodeLoader",
    "TaskKilled",
];

pub struct Log {
    kept: Arc<Mutex<Kept>>,
    /// Nothing is sent. It is disconnected at the end of the output.
    end: Receiver<()>,
}

#[derive(Default)]
struct Kept {
    troubles: VecDeque<String>,
    last_line: Option<String>,
}

impl Log {
    pub fn of(output: impl Read + Send + 'static) -> io::Result<Self> {
        let kept = Arc::new(Mutex::new(Kept::default()));
        let (is_reading, end) = channel();
        let shared = kept.clone();
        std::thread::Builder::new().spawn(move || {
            let _dropped_at_the_end = is_reading;
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                lock(&shared).add(&String::from_utf8_lossy(&line));
            }
        })?;
        Ok(Self { kept, end })
    }

    pub fn wait_for_end(&self) {
        let _ = self.end.recv_timeout(WAIT_FOR_LAST_LINES);
    }

    pub fn mentions(&self, text: &str) -> bool {
        let kept = lock(&self.kept);
        kept.troubles.iter().any(|line| line.contains(text))
    }

    /// The latest warnings and errors, or else the last line.
    pub fn useful_lines(&self) -> Vec<String> {
        let kept = lock(&self.kept);
        match kept.troubles.is_empty() {
            true => kept.last_line.iter().cloned().collect(),
            false => kept.troubles.iter().cloned().collect(),
        }
    }

    /// What went wrong before a pass that succeeded explains nothing later.
    pub fn forget(&self) {
        *lock(&self.kept) = Kept::default();
    }
}

impl Kept {
    fn add(&mut self, line: &str) {
        if !is_statement(line) {
            return;
        }
        let line = shortened(line);
        if !ROUTINE.iter().any(|mark| line.contains(mark)) {
            // Spark repeats a warning for as long as it holds.
            let words = |line: &str| line.replace(char::is_numeric, "");
            self.troubles.retain(|old| words(old) != words(&line));
            self.troubles.push_back(line.clone());
            if self.troubles.len() > MOST_LINES {
                self.troubles.pop_front();
            }
        }
        self.last_line = Some(line);
    }
}

/// The first lines of an exception's text that say what happened.
pub fn gist(exception: &str) -> Vec<String> {
    let lines = exception.lines().filter(|line| is_statement(line));
    lines.take(MOST_LINES).map(shortened).collect()
}

/// Java and Python both indent the frames of a stack.
fn is_statement(line: &str) -> bool {
    line.starts_with(|first: char| !first.is_whitespace()) && !line.starts_with("Traceback")
}

fn shortened(line: &str) -> String {
    line.trim_end().chars().take(MOST_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn useful_lines(output: &'static str) -> Vec<String> {
        let log = Log::of(output.as_bytes()).unwrap();
        let _ = log.end.recv();
        log.useful_lines()
    }

    #[test]
    fn routine_stacks_and_repeats_are_left_out() {
        let output = "10:00:01 INFO SparkContext: Running\n\
                      10:00:15 WARN Scheduler: no resources\n\
                      java.io.IOException: refused\n\
                      \tat org.apache.Client.connect(Client.java:1)\n\
                      10:00:30 WARN Scheduler: no resources\n\
                      10:00:31 INFO SparkContext: Stopped\n";
        let expected = [
            "java.io.IOException: refused",
            "10:00:30 WARN Scheduler: no resources",
        ];
        assert_eq!(useful_lines(output), expected);
    }

    #[test]
    fn without_a_warning_the_last_line_says_where_it_stands() {
        let output = "1 INFO Client: Submitting\n2 INFO Client: state: ACCEPTED\n";
        assert_eq!(useful_lines(output), ["2 INFO Client: state: ACCEPTED"]);
    }
}
