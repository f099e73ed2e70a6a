//! Working on several parts at once, and taking the results in order.

use crate::context::WORKER_STACK_BYTES;
use crate::error::Result;
use crate::table::scan::Flow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// Makes one part's results, and hands each on until that breaks or the flag says that no more are wanted.
pub type Produce<'a, T> =
    dyn Fn(usize, &AtomicBool, &mut dyn FnMut(T) -> Result<Flow>) -> Result<()> + Sync + 'a;

enum Message<T> {
    Item(T),
    EndOfPart(Result<()>),
}

/// Gives `consume` the results of `count` parts, each with its part, until it breaks. A thread waits
/// while its last result is not taken, so memory goes by the threads and not by the parts.
pub fn in_order<T: Send>(
    count: usize,
    produce: &Produce<T>,
    consume: &mut dyn FnMut(usize, T) -> Result<Flow>,
) -> Result<()> {
    let is_over = &AtomicBool::new(false);
    if count == 1 {
        return produce(0, is_over, &mut |item| consume(0, item));
    }
    let threads = rayon::current_num_threads().min(count);
    std::thread::scope(|scope| {
        let mut receivers = Vec::new();
        for first in 0..threads {
            let (sender, receiver) = sync_channel(1);
            let parts = (first..count).step_by(threads);
            // In a shared pool, a thread that waits for its own work would take up a further part.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
            let pool = pool.stack_size(WORKER_STACK_BYTES).build();
            let pool = pool.map_err(|cause| error!("a thread could not be started: {cause}"))?;
            let work = move || pool.install(|| produce_all(parts, produce, is_over, &sender));
            std::thread::Builder::new().spawn_scoped(scope, work)?;
            receivers.push(receiver);
        }
        let outcome = consume_all(count, &receivers, consume);
        is_over.store(true, Relaxed);
        outcome
    })
}

fn produce_all<T>(
    parts: impl Iterator<Item = usize>,
    produce: &Produce<T>,
    is_over: &AtomicBool,
    sender: &SyncSender<Message<T>>,
) {
    let send = |message| match sender.send(message) {
        Ok(()) => Flow::Continue(()),
        Err(_) => Flow::Break(()),
    };
    for part in parts {
        let outcome = produce(part, is_over, &mut |item| Ok(send(Message::Item(item))));
        let has_failed = outcome.is_err();
        if send(Message::EndOfPart(outcome)).is_break() || has_failed {
            return;
        }
    }
}

fn consume_all<T>(
    count: usize,
    receivers: &[Receiver<Message<T>>],
    consume: &mut dyn FnMut(usize, T) -> Result<Flow>,
) -> Result<()> {
    for (part, receiver) in (0..count).zip(receivers.iter().cycle()) {
        loop {
            match receiver.recv() {
                Ok(Message::Item(item)) => {
                    if consume(part, item)?.is_break() {
                        return Ok(());
                    }
                }
                Ok(Message::EndOfPart(outcome)) => break outcome?,
                Err(_) => {
                    refuse!("internal fault: the thread that read part {} has stopped", part + 1;
                    "this is a bug in rgs; please report it with the statement")
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicUsize;

    fn two_items(
        part: usize,
        _: &AtomicBool,
        send: &mut dyn FnMut(usize) -> Result<Flow>,
    ) -> Result<()> {
        if part >= 40 {
            refuse!("part {part}");
        }
        if send(2 * part)?.is_continue() {
            let _ = send(2 * part + 1)?;
        }
        Ok(())
    }

    #[test]
    fn results_and_the_first_error_come_in_order() {
        let mut items = Vec::new();
        let outcome = in_order(50, &two_items, &mut |_, item| {
            items.push(item);
            Ok(Flow::Continue(()))
        });
        assert_eq!(items, Vec::from_iter(0..80));
        assert_eq!(outcome.unwrap_err().message, "part 40");
    }

    #[test]
    fn a_part_that_has_nothing_to_send_is_told_of_a_break() {
        let produce = |part, is_over: &AtomicBool, send: &mut dyn FnMut(usize) -> Result<Flow>| {
            while part > 0 && !is_over.load(Relaxed) {
                std::thread::yield_now();
            }
            send(part).map(|_| ())
        };
        let mut items = Vec::new();
        let mut take_one = |_, item| {
            items.push(item);
            Ok(Flow::Break(()))
        };
        in_order(2, &produce, &mut take_one).unwrap();
        assert_eq!(items, [0]);
    }

    #[test]
    fn a_break_stops_the_work() {
        let started = AtomicUsize::new(0);
        let produce = |_, is_over: &AtomicBool, send: &mut dyn FnMut(usize) -> Result<Flow>| {
            started.fetch_add(1, Relaxed);
            two_items(0, is_over, send)
        };
        in_order(100_000, &produce, &mut |_, _| Ok(Flow::Break(()))).unwrap();
        assert!(started.into_inner() <= 2 * rayon::current_num_threads());
    }
}
