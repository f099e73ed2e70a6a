//! A request, and the messages that answer it.

use crate::context::Context;
use jupyter_protocol::{JupyterMessage, UnknownMessage};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use tokio::sync::mpsc::UnboundedSender;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Shell,
    Control,
    /// What every client sees.
    IoPub,
}

/// One queue for all channels, so that messages leave in the order in which they were made.
pub type Outbox = UnboundedSender<(Channel, JupyterMessage)>;

/// As a client sent it.
pub struct Message {
    /// The header and the sender, which is all that an answer needs.
    pub envelope: JupyterMessage,
    pub content: Json,
}

#[derive(Clone)]
pub struct Request {
    pub message: Arc<Message>,
    pub channel: Channel,
    pub outbox: Outbox,
    /// Given on arrival, so that an interrupt reaches all that was sent before it and nothing later.
    pub context: Context,
}

impl Request {
    pub fn kind(&self) -> &str {
        &self.message.envelope.header.msg_type
    }

    pub fn id(&self) -> &str {
        &self.message.envelope.header.msg_id
    }

    pub fn content(&self) -> &Json {
        &self.message.content
    }

    pub fn text(&self, field: &str) -> &str {
        self.content()[field].as_str().unwrap_or_default()
    }

    pub fn flag(&self, field: &str, default: bool) -> bool {
        self.content()[field].as_bool().unwrap_or(default)
    }

    /// Tells every client that the kernel is busy until `work` has given its reply, if it has one.
    pub fn answer(&self, work: impl FnOnce() -> Option<Json>) {
        self.publish("status", json!({"execution_state": "busy"}));
        if let Some(reply) = work() {
            let kind = self.kind().replace("_request", "_reply");
            self.send(self.channel, &kind, reply);
        }
        self.publish("status", json!({"execution_state": "idle"}));
    }

    pub fn publish(&self, kind: &str, content: Json) {
        self.send(Channel::IoPub, kind, content);
    }

    fn send(&self, channel: Channel, kind: &str, content: Json) {
        let msg_type = kind.to_owned();
        let mut message = UnknownMessage { msg_type, content }.as_child_of(&self.message.envelope);
        message.header.username = "rgs".to_owned();
        if channel == Channel::IoPub {
            message.zmq_identities.clear();
        }
        // Nobody listens once the kernel is shutting down.
        let _ = self.outbox.send((channel, message));
    }

    /// The reply to what means the same on the shell and the control channel.
    pub fn common_reply(&self) -> Option<Json> {
        match self.kind() {
            "kernel_info_request" => Some(kernel_info()),
            kind if kind.ends_with("_request") => Some(json!({
                "status": "error",
                "ename": "unsupported",
                "evalue": format!("rgs does not answer {kind}"),
                "traceback": [],
            })),
            _ => None,
        }
    }
}

fn kernel_info() -> Json {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    json!({
        "status": "ok",
        "protocol_version": "5.3",
        "implementation": "rgs",
        "implementation_version": VERSION,
        "language_info": {
            "name": "rgs",
            "version": VERSION,
            "mimetype": "text/x-rgs",
            "file_extension": ".rgs",
            // R's comments, quotes, formulas and braces are ours too.
            "codemirror_mode": "r",
            "pygments_lexer": "r",
        },
        "banner": format!("rgs {VERSION}, a regression workbench. `help` lists the commands."),
        "help_links": [],
        "debugger": false,
    })
}
