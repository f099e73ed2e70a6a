//! Downloads, which `RGS_OFFLINE` forbids.

use crate::context::{checkpoint, require_memory};
use crate::error::Result;
use std::io::Read;
use std::time::Duration;

pub fn get(url: &str) -> Result<Vec<u8>> {
    // A URL's password or query may be a secret, and messages end up in logs.
    let address: ureq::http::Uri = url
        .parse()
        .map_err(|_| error!("this is not a valid URL"; "write blanks as %20"))?;
    let shown = format!("{}{}", address.host().unwrap_or_default(), address.path());
    if std::env::var_os("RGS_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0") {
        refuse!("RGS_OFFLINE forbids downloading {shown}";
            "download the file yourself and load that, or unset RGS_OFFLINE");
    }
    let failed = |cause: &dyn std::fmt::Display| {
        error!("cannot download {shown}: {cause}";
        "check the address and the connection, or download the file yourself and load that")
    };
    // Fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "the alternative adds minutes of C to a cold build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let seconds = |count| Some(Duration::from_secs(count));
    let config = ureq::Agent::config_builder()
        .timeout_resolve(seconds(5))
        .timeout_connect(seconds(5));
    let agent = config
        .timeout_recv_response(seconds(30))
        .timeout_recv_body(seconds(3600))
        .build()
        .new_agent();
    let mut body = agent
        .get(address)
        .call()
        .map_err(|cause| failed(&cause))?
        .into_body()
        .into_reader();
    let mut bytes = Vec::new();
    while (&mut body)
        .take(1 << 20)
        .read_to_end(&mut bytes)
        .map_err(|cause| failed(&cause))?
        > 0
    {
        checkpoint()?;
        require_memory(bytes.len() as f64 / 4.0, "this download")?;
    }
    Ok(bytes)
}
