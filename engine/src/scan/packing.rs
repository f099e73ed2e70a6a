//! How a worker turns bytes back into the steps and the statistic of a pass.

use super::statistic::{AnyStatistic, Statistic};
use super::step::{AnyStep, Step};
use crate::error::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize};
use std::any::type_name;
use std::sync::Arc;

/// A step or a statistic, with the name of its type. Both ends are the same build, so that is enough.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    kind: String,
    bytes: Vec<u8>,
}

type Unpack<T> = fn(&[u8]) -> postcard::Result<Arc<T>>;

/// A type of step or statistic that a worker can be sent.
pub struct Sendable {
    name: &'static str,
    step: Option<Unpack<dyn AnyStep>>,
    statistic: Option<Unpack<dyn AnyStatistic>>,
}

impl Sendable {
    pub fn step<S: Step>() -> Self {
        Self {
            name: type_name::<S>(),
            step: Some(|bytes| Ok(Arc::new(postcard::from_bytes::<S>(bytes)?))),
            statistic: None,
        }
    }

    pub fn statistic<S: Statistic>() -> Self {
        Self {
            name: type_name::<S>(),
            step: None,
            statistic: Some(|bytes| Ok(Arc::new(postcard::from_bytes::<S>(bytes)?))),
        }
    }
}

impl Packed {
    pub fn new(kind: &str, bytes: postcard::Result<Vec<u8>>) -> Result<Self> {
        Ok(Self {
            kind: kind.to_owned(),
            bytes: bytes.map_err(garbled)?,
        })
    }

    pub fn step(&self, sendables: &[Sendable]) -> Result<Arc<dyn AnyStep>> {
        self.unpacked(sendables, |it| it.step)
    }

    pub fn statistic(&self, sendables: &[Sendable]) -> Result<Arc<dyn AnyStatistic>> {
        self.unpacked(sendables, |it| it.statistic)
    }

    fn unpacked<T: ?Sized>(
        &self,
        sendables: &[Sendable],
        unpack_of: fn(&Sendable) -> Option<Unpack<T>>,
    ) -> Result<Arc<T>> {
        let mut namesakes = sendables.iter().filter(|it| it.name == self.kind);
        let Some(unpack) = namesakes.find_map(unpack_of) else {
            refuse!("internal fault: a worker does not know {}", self.kind;
                "this is a bug in rgs; please report it with the statement");
        };
        unpack(&self.bytes).map_err(garbled)
    }
}

pub(super) fn garbled(cause: postcard::Error) -> Error {
    error!("internal fault: a message to or from a worker is garbled ({cause})";
        "this is a bug in rgs; please report it with the statement")
}

/// For a field that is read with [`leaked`]. Written out, serde would borrow it from the message.
pub type Name = &'static str;

/// A worker lives for one task, so the few names that it is sent need never be freed.
pub fn leaked<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Name, D::Error> {
    Ok(String::deserialize(deserializer)?.leak())
}
