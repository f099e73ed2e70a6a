//! The masters that `spark=` has named, each with its application.

use super::application::Application;
use crate::cli::console::lock;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Cluster;
use crate::session::Clusters;
use crate::table::scan::Flow;
use std::sync::{Arc, Mutex};

/// They belong to the process, and not to a session, since a thread that was interrupted may keep its
/// copy of one to the very end.
static MASTERS: Mutex<Vec<Arc<Master>>> = Mutex::new(Vec::new());

pub struct Spark;

struct Master {
    name: String,
    /// `None` before the first pass, and after the application has ended.
    application: Mutex<Option<Application>>,
}

impl Clusters for Spark {
    fn connect(&self, master: &str, context: &Context) -> Result<Arc<dyn Cluster>> {
        if master.is_empty() || master.starts_with('-') || master.contains(char::is_control) {
            refuse!("{master:?} is not a Spark master";
                "write one such as \"yarn\", \"spark://host:7077\" or \"local[4]\"");
        }
        let master = Master::named(master);
        let _starting = context.start("starting Spark", 1);
        // One empty task shows that there is an executor, and that the binary runs on it.
        master.run(&[], &[Vec::new()], &mut |_| Ok(Flow::Continue(())), context)?;
        Ok(master)
    }
}

/// Returns once they have ended. If rgs is killed first, each ends by itself.
pub fn stop_applications() {
    for master in lock(&MASTERS).iter() {
        *lock(&master.application) = None;
    }
}

impl Master {
    fn named(name: &str) -> Arc<Self> {
        let mut masters = lock(&MASTERS);
        if let Some(known) = masters.iter().find(|master| master.name == name) {
            return known.clone();
        }
        let master = Arc::new(Self {
            name: name.to_owned(),
            application: Mutex::new(None),
        });
        masters.push(master.clone());
        master
    }
}

impl Cluster for Master {
    fn master(&self) -> &str {
        &self.name
    }

    fn run(
        &self,
        job: &[u8],
        tasks: &[Vec<u8>],
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        context: &Context,
    ) -> Result<()> {
        let mut slot = lock(&self.application);
        context.checkpoint()?;
        let application = match &mut *slot {
            Some(application) => application,
            None => slot.insert(Application::start(&self.name)?),
        };
        let outcome = application.run(job, tasks, take, context);
        if application.has_ended() {
            *slot = None;
        }
        outcome
    }
}
