//! The connection file, which says where to listen and how messages are signed.

use crate::error::Result;
use crate::table::read;
use jupyter_protocol::ConnectionInfo;
use serde_json::Value;
use std::path::Path;

/// The library signs by this scheme, whichever the file names.
const SCHEME: &str = "hmac-sha256";

pub fn read(path: &Path) -> Result<ConnectionInfo> {
    parse(&read::read_file(path)?).map_err(|error| error.within(path.display()))
}

fn parse(bytes: &[u8]) -> Result<ConnectionInfo> {
    let unreadable = |cause| {
        error!("this is no connection file: {cause}";
            "Jupyter writes one when it starts the kernel; see `rgs kernel install`")
    };
    let fields: Value = serde_json::from_slice(bytes).map_err(unreadable)?;
    if !fields["curve_secretkey"].is_null() {
        refuse!("the kernel cannot encrypt its messages"; "use the ipc transport instead");
    }
    let info: ConnectionInfo = serde_json::from_value(fields).map_err(unreadable)?;
    if !info.key.is_empty() && info.signature_scheme != SCHEME {
        refuse!("the kernel cannot sign by {}", info.signature_scheme;
            "set Jupyter's Session.signature_scheme to {SCHEME}, its default");
    }
    let ports = [
        info.shell_port,
        info.iopub_port,
        info.stdin_port,
        info.control_port,
        info.hb_port,
    ];
    if ports.contains(&0) {
        refuse!("a port is 0, so no client could find it"; "give each of the five its number");
    }
    Ok(info)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn with(field: &str, value: Value) -> Result<ConnectionInfo> {
        let mut file = json!({
            "ip": "127.0.0.1", "transport": "tcp", "key": "secret", "signature_scheme": SCHEME,
            "shell_port": 1, "iopub_port": 2, "stdin_port": 3, "control_port": 4, "hb_port": 5,
        });
        file[field] = value;
        parse(file.to_string().as_bytes())
    }

    #[test]
    fn what_cannot_be_honoured_is_refused() {
        assert!(with("kernel_name", json!("rgs")).is_ok());
        for (field, value, cause) in [
            (
                "signature_scheme",
                json!("hmac-md5"),
                "cannot sign by hmac-md5",
            ),
            ("curve_secretkey", json!("abc"), "cannot encrypt"),
            ("hb_port", json!(0), "a port is 0"),
            ("transport", json!("udp"), "no connection file"),
            ("key", Value::Null, "no connection file"),
        ] {
            let message = with(field, value).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
    }
}
