//! A pass on a cluster: the job that all tasks share, each task's stretch of parts, and its answer.

use super::cluster::Cluster;
use super::columns::ColumnSet;
use super::packing::{Packed, Sendable, garbled};
use super::route::Route;
use super::statistic::{AnyState, AnyStatistic, Total};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::folders;
use crate::table::scan::{Files, Part, Reader};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Serialize, Deserialize)]
struct Job {
    reader: Reader,
    name: String,
    columns: Vec<String>,
    steps: Vec<(Packed, ColumnSet)>,
    statistic: Packed,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    /// `None` if no row was left.
    State(Option<Vec<u8>>),
    /// What is wrong with the data. Trying again would not help, so the task itself succeeds.
    Refusal {
        message: String,
        hint: Option<String>,
    },
    /// The worker's machine has no such file.
    Unreachable(Part),
}

impl Job {
    fn of(route: &Route, statistic: &dyn AnyStatistic) -> Result<Self> {
        let mut steps = Vec::new();
        for (step, wanted) in &route.steps {
            steps.push((Packed::new(step.kind(), step.pack())?, wanted.clone()));
        }
        Ok(Self {
            reader: route.reader.clone(),
            name: route.name.to_owned(),
            columns: route.columns.clone(),
            steps,
            statistic: Packed::new(statistic.kind(), statistic.pack())?,
        })
    }

    fn run(
        &self,
        parts: &[Part],
        sendables: &[Sendable],
        context: &Context,
    ) -> Result<Option<Vec<u8>>> {
        let mut route = Route {
            reader: &self.reader,
            name: &self.name,
            columns: self.columns.clone(),
            steps: Vec::new(),
        };
        for (step, wanted) in &self.steps {
            route.steps.push((step.step(sendables)?, wanted.clone()));
        }
        let statistic = self.statistic.statistic(sendables)?;
        let mut total = Total::new(&*statistic);
        let mut add = |_, state| total.add(state, context);
        route.states(parts, &*statistic, context, &mut add)?;
        let packed = total.state.map(|state| statistic.pack_state(state));
        packed.transpose().map_err(garbled)
    }
}

/// A worker's answer to one task of a job.
pub fn work(job: &[u8], task: &[u8], sendables: &[Sendable], context: &Context) -> Result<Vec<u8>> {
    let job: Job = postcard::from_bytes(job).map_err(garbled)?;
    let parts: Vec<Part> = postcard::from_bytes(task).map_err(garbled)?;
    if let Some(part) = parts.iter().find(|part| !folders::exists(part.path())) {
        return postcard::to_stdvec(&Answer::Unreachable(part.clone())).map_err(garbled);
    }
    let answer = match job.run(&parts, sendables, context) {
        Ok(state) => Answer::State(state),
        Err(Error { message, hint, .. }) => Answer::Refusal { message, hint },
    };
    postcard::to_stdvec(&answer).map_err(garbled)
}

/// The state of all the rows, merged as it is without a cluster.
pub(super) fn run_on(
    cluster: &dyn Cluster,
    files: &Files,
    route: &Route,
    statistic: &dyn AnyStatistic,
    label: &'static str,
    context: &Context,
) -> Result<Option<AnyState>> {
    let job = postcard::to_stdvec(&Job::of(route, statistic)?).map_err(garbled)?;
    let pack = |stretch: &Range<usize>| postcard::to_stdvec(&files.parts[stretch.clone()]);
    let tasks: postcard::Result<Vec<_>> = files.stretches.iter().map(pack).collect();
    let tasks = tasks.map_err(garbled)?;
    let progress = context.start(label, tasks.len());
    let mut total = Total::new(statistic);
    let mut take = |answer: &[u8]| {
        progress.step()?;
        total.add(state_in(answer, statistic)?, context)
    };
    cluster.run(&job, &tasks, &mut take, context)?;
    Ok(total.state)
}

fn state_in(answer: &[u8], statistic: &dyn AnyStatistic) -> Result<Option<AnyState>> {
    match postcard::from_bytes(answer).map_err(garbled)? {
        Answer::State(bytes) => {
            let state = bytes.map(|bytes| statistic.unpack_state(&bytes));
            state.transpose().map_err(garbled)
        }
        Answer::Refusal { message, hint } => Err(Error {
            hint,
            ..Error::new(message)
        }),
        Answer::Unreachable(part) => {
            part.require_unchanged()?;
            refuse!("an executor cannot open {}", part.path().display();
                "put the files where every machine has them at the same path, as on a network mount");
        }
    }
}
