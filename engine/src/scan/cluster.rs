//! Other machines that can run a pass.

use crate::context::Context;
use crate::error::Result;
use crate::table::scan::Flow;

pub trait Cluster: Send + Sync {
    /// As it was typed after `spark=`.
    fn master(&self) -> &str;

    /// Has `worker::work` run on the job with each task. The answers go to `take` in the order of the
    /// tasks, until that breaks or fails.
    fn run(
        &self,
        job: &[u8],
        tasks: &[Vec<u8>],
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        context: &Context,
    ) -> Result<()>;
}
