//! The five sockets, and the frames that go through them. The library does the signatures.

use super::messages::{Channel, Message};
use crate::error::{Error, Result};
use jupyter_protocol::{ConnectionInfo, JupyterMessage, UnknownMessage};
use jupyter_zmq_client::{self as zmq, RawMessage, RuntimeError};
use serde_json::{Map, Value as Json};
use std::time::Duration;
use tokio::sync::mpsc::UnboundedReceiver;
use zeromq::{RepSocket, SocketRecv, SocketSend};

/// Keeps a broken connection from taking all of the thread.
pub const AFTER_A_FAULT: Duration = Duration::from_millis(1);

pub struct Sockets {
    pub shell: Inlet,
    pub control: Inlet,
    pub senders: Senders,
    pub heart: RepSocket,
    /// No statement asks for input, but clients connect all the same.
    _stdin: zmq::KernelStdinConnection,
}

/// Where the requests of one channel come in.
pub struct Inlet(zmq::RouterRecvConnection);

pub struct Senders {
    shell: zmq::RouterSendConnection,
    control: zmq::RouterSendConnection,
    iopub: zmq::KernelIoPubConnection,
}

impl Sockets {
    pub async fn bind(info: &ConnectionInfo) -> Result<Self> {
        // The library gives a message without a parent the id of a new session.
        let session = blank_message().header.session;
        let iopub = zmq::create_kernel_iopub_connection(info, &session)
            .await
            .map_err(cannot_listen(info.iopub_url()))?;
        let (shell, shell_requests) = zmq::create_kernel_shell_connection(info, &session)
            .await
            .map_err(cannot_listen(info.shell_url()))?
            .split();
        let (control, control_requests) = zmq::create_kernel_control_connection(info, &session)
            .await
            .map_err(cannot_listen(info.control_url()))?
            .split();
        let stdin = zmq::create_kernel_stdin_connection(info, &session)
            .await
            .map_err(cannot_listen(info.stdin_url()))?;
        let heartbeat = zmq::create_kernel_heartbeat_connection(info)
            .await
            .map_err(cannot_listen(info.hb_url()))?;
        Ok(Self {
            shell: Inlet(shell_requests),
            control: Inlet(control_requests),
            senders: Senders {
                shell,
                control,
                iopub,
            },
            heart: heartbeat.socket,
            _stdin: stdin,
        })
    }
}

fn cannot_listen(address: String) -> impl FnOnce(RuntimeError) -> Error {
    move |cause| {
        error!("cannot listen at {address}: {cause}";
            "if another kernel is using this connection file, shut that down first")
    }
}

fn blank_message() -> JupyterMessage {
    UnknownMessage::default().into()
}

impl Inlet {
    /// The signature is checked on the frames as they were sent, before any is parsed. The content
    /// stays JSON, since the library's types demand fields that clients leave out.
    pub async fn read(&mut self) -> zmq::Result<Message> {
        let frames = self.0.socket.recv().await?;
        let verified = RawMessage::from_multipart(frames, &self.0.mac)?;
        let [header, _parent, _metadata, content, ..] = &verified.jparts[..] else {
            return Err(RuntimeError::InsufficientMessageParts(
                verified.jparts.len(),
            ));
        };
        let content: Map<String, Json> = serde_json::from_slice(content)?;
        let envelope = JupyterMessage {
            header: serde_json::from_slice(header)?,
            zmq_identities: verified.zmq_identities,
            ..blank_message()
        };
        Ok(Message {
            envelope,
            content: content.into(),
        })
    }
}

impl Senders {
    pub async fn deliver(mut self, mut outgoing: UnboundedReceiver<(Channel, JupyterMessage)>) {
        while let Some((channel, message)) = outgoing.recv().await {
            // A client that has left needs no answer.
            let _ = match channel {
                Channel::Shell => self.shell.send(message).await,
                Channel::Control => self.control.send(message).await,
                Channel::IoPub => self.iopub.send(message).await,
            };
        }
    }
}

/// The protocol has each beat sent back as it came, where the library would answer `pong`.
pub async fn echo(mut heart: RepSocket) {
    loop {
        match heart.recv().await {
            Ok(frames) => drop(heart.send(frames).await),
            Err(_) => tokio::time::sleep(AFTER_A_FAULT).await,
        }
    }
}
