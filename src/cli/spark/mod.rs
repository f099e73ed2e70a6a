//! `spark=`: passes that run on Apache Spark.
//!
//! The user's `spark-submit` runs `driver.py`, which takes each pass from rgs and makes Spark jobs of
//! it. Each of their tasks starts this binary as a worker.

#[cfg(not(unix))]
mod absent;
#[cfg(unix)]
mod application;
#[cfg(unix)]
mod cluster;
#[cfg(unix)]
mod failures;
#[cfg(unix)]
mod link;
#[cfg(unix)]
mod log;
mod message;
#[cfg(unix)]
mod submit;
mod worker;

#[cfg(not(unix))]
pub use absent::{Spark, stop_applications};
#[cfg(unix)]
pub use cluster::{Spark, stop_applications};
pub use worker::work;
