//! Sharing rows among threads so that the result does not depend on how many there are.

use super::kernels::vectorised;
use crate::context::require_memory;
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;

/// Eight full blocks: a shorter stretch does not repay waking a thread.
const MIN_STRETCH_ROWS: usize = 4032;
/// Enough to keep a workstation busy; each further stretch is one more accumulator to merge.
const MAX_STRETCHES: usize = 16;
/// The numbers (32 MB) that the accumulators may hold together, though two are always allowed.
const ACCUMULATOR_BUDGET: usize = 4_000_000;
/// Room, in accumulators, for the merged total and the factors that are made from it.
const SPARE_ACCUMULATORS: usize = 4;

/// Cuts `rows` into ranges of `size`; the last may be shorter.
pub fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(size)
        .map(move |start| start..rows.end.min(start + size))
}

/// Cuts the rows into stretches for threads to share. The cut depends on the data alone, and
/// results are merged in order, so they are the same for any number of threads. Each stretch holds
/// `accumulator` numbers meanwhile.
pub fn stretches(rows: usize, accumulator: usize) -> Result<Vec<Range<usize>>> {
    let affordable = (ACCUMULATOR_BUDGET / accumulator.max(1)).clamp(2, MAX_STRETCHES);
    let wanted = (rows / MIN_STRETCH_ROWS).clamp(1, affordable);
    // A power of two divides evenly among the usual numbers of cores.
    let count = 1 << wanted.ilog2();
    let numbers = (count + SPARE_ACCUMULATORS) as f64 * accumulator as f64;
    require_memory(numbers, "this fit")?;
    Ok(blocks(0..rows, rows.div_ceil(count).max(1)).collect())
}

/// The test should be cheap and have no branch, so that the loop is vectorised.
pub fn count_where(values: &[f64], is_counted: impl Fn(f64) -> bool + Sync) -> usize {
    /// Fewer take less time than waking a thread.
    const VALUES_PER_JOB: usize = 1 << 17;
    let count = |part: &[f64]| {
        vectorised(
            #[inline(always)]
            || part.iter().map(|&it| usize::from(is_counted(it))).sum(),
        )
    };
    if values.len() <= VALUES_PER_JOB {
        return count(values);
    }
    values.par_chunks(VALUES_PER_JOB).map(count).sum()
}

/// Maps in parallel, in order. One item stays on this thread, so that small jobs wake no other.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    // Collected first, so that the error reported is the first in order and not the first in time.
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().expect("each result has one writer") = Some(result);
    });
    let filled = results
        .into_iter()
        .map(|slot| slot.into_inner().ok().flatten());
    filled
        .map(|result| result.expect("every index was run"))
        .collect()
}

/// As [`in_parallel`], unless the work may pass over scanned rows. One pass uses every core, and
/// several at once would only take more memory.
pub fn in_turn_if<T: Sync, R: Send>(
    may_pass: bool,
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    match may_pass {
        true => items.iter().map(work).collect(),
        false => in_parallel(items, work),
    }
}

/// Not generic, so that rayon's machinery is compiled once and not for each caller.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_and_the_first_error_come_in_the_order_of_the_items() {
        let items: Vec<usize> = (0..100).collect();
        assert_eq!(in_parallel(&items, |&item| Ok(item)).unwrap(), items);
        let failing = in_parallel(&items, |&item| match item {
            0..40 => Ok(item),
            _ => Err(error!("item {item}")),
        });
        assert_eq!(failing.unwrap_err().message, "item 40");
    }
}
