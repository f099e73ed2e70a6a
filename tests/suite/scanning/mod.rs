//! A scanned table gives what a loaded one gives, here and on a cluster.

mod accuracy;
mod files;
mod folds;
mod generalised;
mod least_squares;
mod predictions;
#[cfg(unix)]
mod spark;
mod verbs;
mod views;

use crate::support::{Desk, Tolerance, assert_close};
use rgs::context::Context;
use rgs::error::Result;
use rgs::scan::Cluster;
use rgs::session::Clusters;
use rgs::table::scan::Flow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What sums in another order may differ by.
pub const ROUNDING: Tolerance = Tolerance::relative(1e-9).with_floor(1e-11);

/// Runs each task at once in this process, from the bytes that a worker would get.
#[derive(Clone, Default)]
pub struct Loopback {
    passes: Arc<AtomicUsize>,
}

impl Clusters for Loopback {
    fn connect(&self, _: &str, _: &Context) -> Result<Arc<dyn Cluster>> {
        Ok(Arc::new(self.clone()))
    }
}

impl Cluster for Loopback {
    fn master(&self) -> &str {
        "loopback"
    }

    fn run(
        &self,
        job: &[u8],
        tasks: &[Vec<u8>],
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        context: &Context,
    ) -> Result<()> {
        for task in tasks {
            if take(&rgs::worker::work(job, task, context)?)?.is_break() {
                return Ok(());
            }
        }
        self.passes.fetch_add(1, Relaxed);
        Ok(())
    }
}

/// One table in three sessions: loaded, scanned in parts, and scanned on a cluster.
pub struct Trio {
    pub loaded: Desk,
    pub scanned: Desk,
    pub clustered: Desk,
    cluster: Loopback,
}

impl Trio {
    /// The table that `script` leaves, in parts of unequal size, one of which is a single row.
    pub fn of(script: &str) -> Self {
        let mut loaded = Desk::after(script);
        let rows = loaded.number("nrow()") as usize;
        let bounds = [0, rows / 5, rows / 5 + 1, rows / 2, rows];
        std::fs::create_dir(loaded.path("parts")).unwrap();
        for (part, ends) in bounds.windows(2).enumerate() {
            let (start, end) = (ends[0], ends[1]);
            let kept = format!("filter(row() > {start} and row() <= {end})");
            loaded.text(&format!("save {kept}, \"parts/{part}.parquet\""));
        }
        loaded.text("load \"parts\"");
        let scan = format!("scan '{}'", loaded.path("parts").display());
        let cluster = Loopback::default();
        let mut clustered = Desk::after("");
        clustered.session.clusters = Some(Arc::new(cluster.clone()));
        clustered.text(&format!("{scan}, spark=\"loopback\""));
        Self {
            loaded,
            scanned: Desk::after(&scan),
            clustered,
            cluster,
        }
    }

    /// In all three.
    #[track_caller]
    pub fn run(&mut self, script: &str) {
        for desk in [&mut self.loaded, &mut self.scanned, &mut self.clustered] {
            desk.text(script);
        }
    }

    /// The scanned numbers are the loaded ones but for rounding, and the cluster's to the last bit.
    #[track_caller]
    pub fn agree(&mut self, script: &str) {
        self.agree_within(script, ROUNDING);
    }

    #[track_caller]
    pub fn agree_within(&mut self, script: &str, tolerance: impl Into<Tolerance>) {
        let scanned = self.scanned.numbers(script);
        assert_close(&scanned, &self.loaded.numbers(script), tolerance, script);
        assert_close(&self.clustered.numbers(script), &scanned, 0.0, script);
    }

    /// All three show the same text.
    #[track_caller]
    pub fn show_alike(&mut self, script: &str) {
        let scanned = self.scanned.text(script);
        assert_eq!(scanned, self.loaded.text(script), "{script}");
        assert_eq!(self.clustered.text(script), scanned, "{script}");
    }

    /// The scanned table's refusal, which is the cluster's too.
    #[track_caller]
    pub fn refusal(&mut self, script: &str) -> String {
        let refusal = self.scanned.refusal(script);
        assert_eq!(self.clustered.refusal(script), refusal, "{script}");
        refusal
    }

    /// How many passes a script takes, of those that read all the parts.
    #[track_caller]
    pub fn passes(&mut self, script: &str) -> usize {
        let before = self.cluster.passes.load(Relaxed);
        self.clustered.text(script);
        self.cluster.passes.load(Relaxed) - before
    }
}
