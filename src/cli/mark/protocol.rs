//! What passes between the marker and a worker, as lines of JSON.

use super::rubric::Rubric;
use crate::table::confinement::Grant;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

/// All that a worker needs but the hand-in's parts, which follow it.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub key_name: String,
    pub key_text: String,
    /// The key's, where the hand-in's paths start too.
    pub folder: PathBuf,
    pub rubrics: Vec<Rubric>,
    pub key_grant: Grant,
    pub hand_in_grant: Grant,
    pub limits: Limits,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    /// Added for the key's checks, which are not the hand-in's to pay for.
    pub time_to_judge: Duration,
    /// Beyond what the key holds.
    pub bytes: u64,
}

impl Limits {
    pub fn total_time(&self) -> Duration {
        self.time + self.time_to_judge
    }
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    KeyFailed(String),
    /// The key has run, and the limits start.
    Started {
        bytes_held: u64,
    },
    /// Where the worker has got to, in words that can follow "stopped".
    At(String),
    Error {
        place: String,
        message: String,
    },
    /// It stands until the exercise gets another. Without a fault, the answer is right.
    Verdict {
        exercise: usize,
        fault: Option<String>,
    },
    Finished,
}
