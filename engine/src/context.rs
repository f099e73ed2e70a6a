//! What long computations share with whoever waits for them: cancellation and progress. And the
//! limits on size.

use crate::error::{Cause, Error, ErrorKind, Result};
use crate::words::{grouped, trimmed};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub const MAX_NESTING: usize = 200;
pub const MAX_TERMS: usize = 10_000;
/// The nodes that one call of the user's function may come to, with the calls inside it.
pub const MAX_EXPANSION: usize = 10_000;
pub const MAX_COLUMNS: usize = 10_000;
pub const MAX_LENGTH: usize = 100_000_000;
/// Room for the deepest expression that the limits allow. Only the pages that are touched take memory.
pub const WORKER_STACK_BYTES: usize = 54 << 20;

/// Links a running statement with whoever watches it. Clones share their state.
#[derive(Clone, Default)]
pub struct Context {
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    is_interrupted: AtomicBool,
    /// The label and the number of steps of the outermost task.
    task: Mutex<Option<(&'static str, u64)>>,
    steps_done: AtomicU64,
}

/// How far the outermost task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub label: &'static str,
    pub steps_done: u64,
    pub steps: u64,
}

impl Context {
    pub fn interrupt(&self) {
        self.shared.is_interrupted.store(true, Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.shared.is_interrupted.load(Relaxed)
    }

    /// Fails once the statement is interrupted. Every loop that can run long calls it.
    pub fn checkpoint(&self) -> Result<()> {
        if self.is_interrupted() {
            return Err(Error::new("interrupted").of_kind(ErrorKind::Interrupted));
        }
        Ok(())
    }

    /// Only the outermost task counts, so a lasso inside `cv` does not reset the bar.
    pub fn start(&self, label: &'static str, steps: usize) -> Task<'_> {
        let mut task = self.task();
        let is_outermost = task.is_none();
        if is_outermost {
            *task = Some((label, steps as u64));
            self.shared.steps_done.store(0, Relaxed);
        }
        Task {
            context: self,
            is_outermost,
        }
    }

    pub fn status(&self) -> Option<Status> {
        let (label, steps) = (*self.task())?;
        Some(Status {
            label,
            steps_done: self.shared.steps_done.load(Relaxed).min(steps),
            steps,
        })
    }

    fn task(&self) -> MutexGuard<'_, Option<(&'static str, u64)>> {
        let task = &self.shared.task;
        task.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Work with a known number of steps. It ends when it is dropped.
pub struct Task<'a> {
    context: &'a Context,
    is_outermost: bool,
}

impl Task<'_> {
    /// Counts a step, and is a checkpoint.
    pub fn step(&self) -> Result<()> {
        if self.is_outermost {
            self.context.shared.steps_done.fetch_add(1, Relaxed);
        }
        self.context.checkpoint()
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        if self.is_outermost {
            *self.context.task() = None;
        }
    }
}

static MEMORY_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);

/// Makes [`require_memory`] refuse more than this, however much is free.
pub fn limit_memory(bytes: u64) {
    MEMORY_LIMIT.store(bytes, Relaxed);
}

/// Refuses work that needs `numbers` 8-byte values at once if they would not fit in memory.
pub fn require_memory(numbers: f64, what: &str) -> Result<()> {
    const NOT_WORTH_ASKING: f64 = 32e6;
    let bytes = 8.0 * numbers;
    if bytes < NOT_WORTH_ASKING {
        return Ok(());
    }
    let limit = MEMORY_LIMIT.load(Relaxed);
    if limit < u64::MAX && bytes > limit as f64 {
        let error = error!("{what} would take about {} MB of memory, and the limit is {} MB",
            trimmed((bytes / 1e6).ceil(), 7), limit / 1_000_000; "use fewer rows or columns");
        return Err(error.because(Cause::Size));
    }
    // Reserving touches no page, and is what notices a cap on the address space.
    let mut trial = Vec::<u8>::new();
    if bytes > available_memory() as f64 || trial.try_reserve_exact(bytes as usize).is_err() {
        let error = error!("{what} would take about {} GB of memory, more than is free", trimmed(bytes / 1e9, 2);
            "use fewer rows or columns, or close other programs");
        return Err(error.because(Cause::Size));
    }
    std::hint::black_box(&trial);
    Ok(())
}

/// What is free on the machine, within the limit of this process's control group and of each one
/// above it. Cached files count as free, since the system gives them up.
fn available_memory() -> u64 {
    let Ok(own_id) = sysinfo::get_current_pid() else {
        return u64::MAX;
    };
    let mut system = System::new();
    system.refresh_memory();
    let nothing_else = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own_id]), false, nothing_else);
    let own_group = system.process(own_id).and_then(Process::cgroup_limits);
    // A container may show its own group as the root, under another name.
    let groups = own_group.into_iter().chain(system.cgroup_limits());
    let left = groups.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    left.fold(system.available_memory(), u64::min)
}

/// Checks the length of a list or table that is about to be made, `width` values to an element.
pub fn require_length(length: f64, width: usize, what: &str) -> Result<usize> {
    if length > MAX_LENGTH as f64 {
        let count = if length < 1e15 {
            grouped(length as usize)
        } else {
            trimmed(length, 3)
        };
        let error = error!("{what} would have {count} elements, and the limit is {}", grouped(MAX_LENGTH); "ask for fewer");
        return Err(error.because(Cause::Size));
    }
    require_memory(length * width as f64, what)?;
    Ok(length as usize)
}
