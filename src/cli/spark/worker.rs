//! The process that an executor starts for each task. It reads a job and a task from standard input,
//! and writes the answer to standard output.

use super::message;
use crate::context::Context;
use crate::error::Result;
use std::io;

pub fn work() -> Result<()> {
    let received = message::read(&mut io::stdin()).unwrap_or_default();
    let [job, task] = &received[..] else {
        refuse!("this is what Spark runs for each task"; "write scan \"FILES\", spark=\"MASTER\"");
    };
    end_with_the_task()?;
    // An empty job asks only whether the binary runs here.
    let answer = match job.is_empty() {
        true => Vec::new(),
        false => crate::worker::work(job, task, &Context::default())?,
    };
    Ok(message::write(&mut io::stdout().lock(), &[&answer])?)
}

/// The task holds standard input open until it has the answer, or Spark kills it.
fn end_with_the_task() -> Result<()> {
    std::thread::Builder::new().spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    })?;
    Ok(())
}
