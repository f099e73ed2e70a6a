//! Times each statement of `cases.txt` at one size and at ten times that, and names those that grow
//! faster than their job. Each slow one is also interrupted, to see how soon its work stops.
//!
//!     cargo bench --bench growth                     every case
//!     cargo bench --bench growth -- levels cv        those with all these words, or of that axis

mod axes;
mod trial;

use axes::{AXES, Axis};
use std::process::ExitCode;
use std::time::Duration;
use trial::{Outcome, Trial};

/// Sorting, and leaving the cache, can cost this factor by themselves.
const SLACK: f64 = 2.5;
/// A shorter time at the larger size says nothing about growth.
const LEAST_TELLING: Duration = Duration::from_millis(200);
const SLOWEST_STOP: Duration = Duration::from_millis(500);
/// The shares of a statement's time at which it is interrupted.
const INTERRUPTED_AT: [f64; 2] = [0.15, 0.5];

struct Case {
    axis: &'static Axis,
    /// How many times larger the job itself becomes.
    job: f64,
    statement: &'static str,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut axis = &AXES[0];
    for line in include_str!("cases.txt").lines() {
        if let Some(name) = line.strip_prefix("# ") {
            axis = AXES.iter().find(|it| it.name == name).expect("an axis");
        } else if let Some((job, statement)) = line.trim().split_once(' ')
            && let Ok(job) = job.parse()
        {
            cases.push(Case {
                axis,
                job,
                statement,
            });
        }
    }
    cases
}

/// The longest that the work went on after an interruption, if it is long enough to tell.
fn time_to_stop(trial: &Trial, statement: &str, time: Duration) -> Option<Duration> {
    let delays = INTERRUPTED_AT.iter().map(|&share| time.mul_f64(share));
    let delays = delays.filter(|&delay| time - delay > SLOWEST_STOP);
    let stop_after = |delay| match trial.run(statement, delay) {
        Outcome::Interrupted(took) => Some(took),
        Outcome::Done(_) | Outcome::Refused(_) => None,
    };
    delays.filter_map(stop_after).max()
}

/// Prints the case's row, and gives whether all is well.
fn measure(case: &Case, [small, large]: &[Trial; 2]) -> bool {
    let Case { job, statement, .. } = *case;
    let (before, after) = (small.time(statement), large.time(statement));
    let mut faults = Vec::new();
    let stop = match (&before, &after) {
        (Outcome::Done(before), &Outcome::Done(after)) => {
            if after > LEAST_TELLING && after > before.mul_f64(SLACK * job) {
                faults.push("grows faster than its job");
            }
            time_to_stop(large, statement, after)
        }
        (_, &Outcome::Interrupted(took)) => {
            faults.push("too slow");
            Some(took)
        }
        (_, Outcome::Refused(message)) | (Outcome::Refused(message), _) => {
            faults.push(message);
            None
        }
        (Outcome::Interrupted(_), Outcome::Done(_)) => None,
    };
    if stop.is_some_and(|took| took > SLOWEST_STOP) {
        faults.push("slow to stop");
    }
    let stop = stop.map_or(String::new(), |took| format!("{:.2}", took.as_secs_f64()));
    let (axis, statement) = (case.axis.name, statement.replace('|', "\\|"));
    let verdict = faults.join("; ");
    println!("| {axis} | `{statement}` | {job} | {before} | {after} | {stop} | {verdict} |");
    faults.is_empty()
}

fn main() -> ExitCode {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let mut cases = cases();
    cases.retain(|case| {
        let is_named = |word: &String| case.axis.name == word || case.statement.contains(word);
        words.iter().all(is_named)
    });
    println!("| Ten times the | Statement | Job, × | Before, s | After, s | To stop, s | |");
    println!("|---|---|--:|--:|--:|--:|---|");
    let mut is_well = true;
    for of_axis in cases.chunk_by(|a, b| a.axis.name == b.axis.name) {
        let trials = of_axis[0].axis.shapes.map(Trial::new);
        for case in of_axis {
            is_well &= measure(case, &trials);
        }
    }
    match is_well {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    }
}
