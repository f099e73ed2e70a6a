//! Downloads, which `RGS_OFFLINE` forbids.

use super::confinement::{self, Download};
use super::files::require_memory_to_load;
use crate::context::Context;
use crate::error::{Error, Result};
use std::io::{self, Read};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, ResponseExt, Timeout};

/// Short, so that a machine without a network says so soon.
const TIME_TO_CONNECT: Duration = Duration::from_secs(5);
/// A server may have to make the file first. A slow line may take as long as it needs.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// How long Ctrl-C may go unnoticed.
const TICK: Duration = Duration::from_millis(20);
/// The most that is read between two looks at Ctrl-C.
const CHUNK_BYTES: usize = 64 << 10;
/// How much arrives between two looks at the free memory.
const BYTES_PER_MEMORY_CHECK: usize = 8 << 20;

pub fn get(url: &str, context: &Context) -> Result<Download> {
    confinement::admit_download(url, || request(url, context))
}

fn request(url: &str, context: &Context) -> Result<Download> {
    let Ok(address) = url.parse::<Uri>() else {
        refuse!("this is not a valid URL"; "write blanks as %20");
    };
    // A URL's password or query may be a secret, and messages end up in logs.
    let shown = format!("{}{}", address.host().unwrap_or_default(), address.path());
    if is_offline() {
        refuse!("RGS_OFFLINE forbids downloading {shown}";
            "download the file yourself and load that, or unset RGS_OFFLINE");
    }
    watched_transfer(address, LONGEST_SILENCE, context)
        .map_err(|error| error.within(format!("cannot download {shown}")))
}

fn is_offline() -> bool {
    std::env::var_os("RGS_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0")
}

/// A socket that waits cannot look at the context, so it waits in a thread that can be left behind.
fn watched_transfer(address: Uri, silence: Duration, context: &Context) -> Result<Download> {
    let (sender, receiver) = channel();
    let shared = context.clone();
    std::thread::Builder::new().spawn(move || {
        // Nobody listens after Ctrl-C.
        let _ = sender.send(transfer(address, silence, &shared));
    })?;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => context.checkpoint()?,
            Err(RecvTimeoutError::Disconnected) => {
                refuse!("internal fault"; "this is a bug in rgs")
            }
        }
    }
}

fn transfer(address: Uri, silence: Duration, context: &Context) -> Result<Download> {
    let response = agent(silence).get(address).call().map_err(failure)?;
    require_whole_file(response.status())?;
    let host = response.get_uri().host().unwrap_or_default().to_owned();
    let mut body = response.into_body().into_reader();
    let mut bytes = Vec::new();
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        context.checkpoint()?;
        let received = body
            .read(&mut chunk)
            .map_err(|cause| failure(cause.into()))?;
        if received == 0 {
            return Ok(Download { bytes, host });
        }
        if bytes.len() % BYTES_PER_MEMORY_CHECK + received >= BYTES_PER_MEMORY_CHECK {
            require_memory_to_load(bytes.len() as u64, "this download")?;
        }
        bytes.extend_from_slice(&chunk[..received]);
    }
}

fn agent(silence: Duration) -> Agent {
    // Fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "the alternative adds minutes of C to a cold build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_resolve(Some(TIME_TO_CONNECT))
        .timeout_connect(Some(TIME_TO_CONNECT))
        .timeout_per_read(Some(silence))
        .build()
        .new_agent()
}

fn require_whole_file(status: StatusCode) -> Result<()> {
    let hint = match status.as_u16() {
        200 | 203 => return Ok(()),
        206 => "that is only a part of the file; try again, or download it yourself and load that",
        401 | 403 | 407 => "it may need a login; download the file yourself and load that",
        202 | 429 | 500.. => "try again later",
        _ => "check the address",
    };
    let reason = status.canonical_reason().unwrap_or("(an unknown status)");
    refuse!("the server answered {} {reason}", status.as_u16(); "{hint}")
}

fn failure(cause: ureq::Error) -> Error {
    use ureq::Error::{BadUri, Io, Protocol, Rustls};
    let message = match &cause {
        Rustls(cause) => return insecure(cause),
        Io(cause) if let Some(cause) = tls_fault(cause) => return insecure(cause),
        Io(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            "the connection closed before the whole file had come".to_owned()
        }
        Io(cause) => cause.to_string(),
        ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
            "connecting timed out".to_owned()
        }
        ureq::Error::Timeout(_) => {
            let seconds = LONGEST_SILENCE.as_secs();
            format!("it timed out, as the server sent nothing for {seconds} seconds")
        }
        // The library's words for these can repeat an address, with its secrets.
        BadUri(_) => "the address, or one that it leads to, is not valid".to_owned(),
        Protocol(_) => "the server's answer is not valid HTTP".to_owned(),
        _ => cause.to_string(),
    };
    error!("{message}";
        "check the address and the connection, or download the file yourself and load that")
}

fn tls_fault(cause: &io::Error) -> Option<&rustls::Error> {
    cause.get_ref()?.downcast_ref()
}

fn insecure(cause: &rustls::Error) -> Error {
    error!("there is no secure connection: {cause}";
        "rgs trusts the system's certificates; add your organisation's to them, or on Linux name \
         its file in SSL_CERT_FILE")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::thread;

    const PAUSE: Duration = Duration::from_millis(100);

    /// Promises `promised` bytes, sends `sent` with a pause before each, and then says nothing.
    fn dripping(promised: usize, sent: usize) -> Uri {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let mut request = BufReader::new(stream.try_clone().unwrap()).lines();
            while !request.next().unwrap().unwrap().is_empty() {}
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {promised}\r\n\r\n"
            )
            .unwrap();
            for _ in 0..sent {
                thread::sleep(PAUSE);
                stream.write_all(b"1").unwrap();
            }
            request.next();
        });
        address.parse().unwrap()
    }

    #[test]
    fn silence_times_out_and_slowness_does_not() {
        let context = Context::default();
        let slow = watched_transfer(dripping(15, 15), 10 * PAUSE, &context);
        assert_eq!(slow.unwrap().bytes.len(), 15);
        let stalled = watched_transfer(dripping(15, 1), 3 * PAUSE, &context);
        assert!(stalled.err().unwrap().message.contains("sent nothing"));
    }

    #[test]
    fn an_interruption_ends_a_stalled_download() {
        let context = Context::default();
        let watcher = context.clone();
        thread::spawn(move || {
            thread::sleep(PAUSE);
            watcher.interrupt();
        });
        let stalled = watched_transfer(dripping(15, 0), LONGEST_SILENCE, &context);
        assert_eq!(stalled.err().unwrap().kind, ErrorKind::Interrupted);
    }
}
