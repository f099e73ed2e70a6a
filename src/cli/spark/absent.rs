//! Where there are no Unix sockets to reach the driver by, and executors could not run this binary.

use crate::context::Context;
use crate::error::Result;
use crate::scan::Cluster;
use crate::session::Clusters;
use std::sync::Arc;

pub struct Spark;

impl Clusters for Spark {
    fn connect(&self, _: &str, _: &Context) -> Result<Arc<dyn Cluster>> {
        refuse!("spark= needs Linux or macOS";
            "run rgs under WSL or on one of the cluster's machines, or leave out spark=");
    }
}

pub fn stop_applications() {}
