//! A session that can reach no file and no network, and whose statements cannot run for long.

use rgs::commands::SECTIONS;
use rgs::context::{Context, WORKER_STACK_BYTES, limit_memory};
use rgs::error::{Error, Result, Source};
use rgs::model::Value;
use rgs::render::terminal::Screen;
use rgs::render::{Digits, errors, report_of_all};
use rgs::session::{Output, Session};
use rgs::table::confinement::{Grant, Untrusted, confine};
use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Work that goes on long after this is a timeout to the fuzzer, as it would ignore a Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(300);
const MOST_BYTES: u64 = 32_000_000;

static RUNNING: Mutex<Option<(Instant, Context)>> = Mutex::new(None);

/// Draws what is shown, since that can fail too, and drops it.
struct Unseen;

impl Output for Unseen {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        black_box(Screen::default().render(&report_of_all(values, digits, context)?));
        Ok(())
    }

    fn write(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn receipt(&self, _: &[String]) {}
}

/// After `setup`, which alone may read files. A process makes only one.
pub fn session(setup: &str) -> Session {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    let pool = pool.stack_size(WORKER_STACK_BYTES).build_global();
    pool.expect("a pool of threads");
    let mut session = Session::new(&SECTIONS, Arc::new(Unseen));
    let ready = session.execute_text("setup", setup);
    ready.expect("the setup runs");
    confine(Grant::default(), Grant::default());
    std::mem::forget(Untrusted::begin());
    limit_memory(MOST_BYTES);
    std::thread::spawn(interrupt_long_work);
    session
}

fn interrupt_long_work() {
    loop {
        std::thread::sleep(PATIENCE / 4);
        if let Some((began, context)) = &*RUNNING.lock().unwrap()
            && began.elapsed() > PATIENCE
        {
            context.interrupt();
        }
    }
}

/// Runs each statement, whatever became of those before it.
pub fn run(mut session: Session, source: &Arc<Source>) {
    session.context = Context::default();
    *RUNNING.lock().unwrap() = Some((Instant::now(), session.context.clone()));
    for statement in shown(session.parse(source)).into_iter().flatten() {
        shown(session.execute(&statement));
    }
}

/// Draws any error, as the user would see it.
pub fn shown<T>(outcome: Result<T>) -> Option<T> {
    let draw = |error: &Error| _ = black_box(errors::render(error, &Screen::default()));
    outcome.inspect_err(draw).ok()
}
