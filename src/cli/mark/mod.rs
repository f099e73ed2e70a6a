//! `rgs mark`: judges hand-ins by a key's exercises, each in a confined process of its own.

mod attempt;
mod class;
mod columns;
mod data;
mod hand_in;
mod key;
mod limits;
mod loan;
mod names;
mod protocol;
mod rubric;
mod solutions;
mod supervisor;
mod worker;
mod worksheet;

pub use class::mark;
pub use worker::work;
