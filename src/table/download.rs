//! Downloads, which `RGS_OFFLINE` forbids.

use super::files::require_memory_to_load;
use crate::context::Context;
use crate::error::{Error, Result};
use std::fmt::Display;
use std::io::Read;
use std::time::Duration;
use ureq::Agent;
use ureq::http::Uri;

/// Short, so that a machine without a network says so soon.
const TIME_TO_CONNECT: Duration = Duration::from_secs(5);
/// A server may have to make the file first.
const TIME_TO_ANSWER: Duration = Duration::from_secs(30);
/// Enough for a large file on a slow line.
const TIME_TO_TRANSFER: Duration = Duration::from_secs(3600);
/// How much is read between two looks at Ctrl-C and at the free memory.
const CHUNK_BYTES: u64 = 1 << 20;

pub fn get(url: &str, context: &Context) -> Result<Vec<u8>> {
    let Ok(address) = url.parse::<Uri>() else {
        refuse!("this is not a valid URL"; "write blanks as %20");
    };
    // A URL's password or query may be a secret, and messages end up in logs.
    let shown = format!("{}{}", address.host().unwrap_or_default(), address.path());
    if is_offline() {
        refuse!("RGS_OFFLINE forbids downloading {shown}";
            "download the file yourself and load that, or unset RGS_OFFLINE");
    }
    let agent = agent();
    let request = agent.get(address);
    let response = request.call().map_err(|cause| failed(&shown, cause))?;
    let mut body = response.into_body().into_reader();
    let mut bytes = Vec::new();
    loop {
        let received = body.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes);
        if received.map_err(|cause| failed(&shown, cause))? == 0 {
            return Ok(bytes);
        }
        context.checkpoint()?;
        require_memory_to_load(bytes.len() as u64, "this download")?;
    }
}

fn is_offline() -> bool {
    std::env::var_os("RGS_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0")
}

fn agent() -> Agent {
    // Fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "the alternative adds minutes of C to a cold build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Agent::config_builder()
        .timeout_resolve(Some(TIME_TO_CONNECT))
        .timeout_connect(Some(TIME_TO_CONNECT))
        .timeout_recv_response(Some(TIME_TO_ANSWER))
        .timeout_recv_body(Some(TIME_TO_TRANSFER))
        .build()
        .new_agent()
}

fn failed(address: &str, cause: impl Display) -> Error {
    error!("cannot download {address}: {cause}";
        "check the address and the connection, or download the file yourself and load that")
}
