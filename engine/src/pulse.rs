//! Interrupts for loops over a column, which lie too deep in expressions to be given a [`Context`].
//! They leave by unwinding, since most of them, such as a sort, have no error to return. So whatever
//! a session shares must be whole wherever such a loop runs.

use crate::context::Context;
use crate::error::Result;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A few milliseconds of the dearest steps. Shorter loops are never left early.
const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

thread_local! {
    /// A loop takes it away when it leaves.
    static WATCHED: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Runs `work`, and lets an interrupt end any loop of this thread that has a [`Pulse`].
pub fn interruptibly<T>(context: &Context, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = WATCHED.replace(Some(context.clone()));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    // The outcome cannot tell: a file's reader catches the unwinding, and takes it for damage.
    let was_cut_short = WATCHED.replace(outer).is_none();
    if was_cut_short {
        context.checkpoint()?;
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Counts the steps of a loop.
#[derive(Default)]
pub struct Pulse {
    unchecked_steps: usize,
}

impl Pulse {
    pub fn step(&mut self) {
        self.steps(1);
    }

    pub fn steps(&mut self, count: usize) {
        self.unchecked_steps += count;
        if self.unchecked_steps < STEPS_BETWEEN_CHECKS {
            return;
        }
        self.unchecked_steps = 0;
        let interrupted = WATCHED.with_borrow_mut(|it| it.take_if(|it| it.is_interrupted()));
        if interrupted.is_some() {
            // Unlike a panic, this calls no hook, and so prints nothing.
            resume_unwind(Box::new(()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interrupted() -> Context {
        let context = Context::default();
        context.interrupt();
        context
    }

    fn count_to_a_million(count: &mut usize) {
        let mut pulse = Pulse::default();
        while *count < 1_000_000 {
            *count += 1;
            pulse.step();
        }
    }

    #[test]
    fn an_interrupt_ends_a_long_loop_at_its_first_check() {
        let mut count = 0;
        let outcome = interruptibly(&interrupted(), || {
            count_to_a_million(&mut count);
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().message, "interrupted");
        assert_eq!(count, STEPS_BETWEEN_CHECKS);
    }

    #[test]
    fn an_interrupt_does_not_outlive_its_work() {
        assert!(interruptibly(&interrupted(), || Ok(())).is_ok());
        let mut count = 0;
        count_to_a_million(&mut count);
        assert_eq!(count, 1_000_000);
    }
}
