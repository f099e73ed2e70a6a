//! The five sockets. The library signs what goes out, and verifies what comes in before parsing it.

use super::messages::{Channel, Outbox, Request};
use super::shell::Shell;
use super::{connection, parent};
use crate::cli::console::{Console, lock};
use crate::cli::runner::spawn;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::render::{one_line, truncated};
use crate::table::read;
use jupyter_protocol::{ConnectionInfo, JupyterMessage, KernelInfoRequest};
use jupyter_zmq_client as zmq;
use serde_json::json;
use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::sleep;

/// Time for the last reply to leave, and for an interrupted `save` to clear up.
const LINGER: Duration = Duration::from_millis(150);
/// Keeps a broken connection from taking all of the thread.
const AFTER_A_FAULT: Duration = Duration::from_millis(1);
/// Enough to show what is wrong, and too little to fill a log.
const MOST_COMPLAINTS: usize = 20;
const LONGEST_COMPLAINT: usize = 200;

/// Runs until it is told to shut down, or its parent has gone.
pub fn serve(connection_file: &Path, console: &Console) -> Result<()> {
    let info = connection::read(connection_file)?;
    if info.key.is_empty() {
        console.aside("rgs: the connection file has no key, so messages are not signed\n");
    }
    read::withhold_standard_input();
    let interrupter = Interrupter::default();
    let on_signal = interrupter.clone();
    ctrlc::set_handler(move || on_signal.interrupt())
        .map_err(|cause| error!("cannot catch interrupts: {cause}"))?;

    let (queue, requests) = mpsc::channel();
    spawn(move || Shell::new(requests).run())?;
    let (outbox, outgoing) = unbounded_channel();
    let reception = Reception {
        queue,
        outbox,
        interrupter,
        shutdown: Notify::new(),
        console,
        complaints: Cell::new(0),
    };
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build()?;
    runtime.block_on(tend(&info, &reception, outgoing))
}

async fn tend(
    info: &ConnectionInfo,
    reception: &Reception<'_>,
    outgoing: UnboundedReceiver<(Channel, JupyterMessage)>,
) -> Result<()> {
    // A message without a parent starts a session.
    let session = JupyterMessage::from(KernelInfoRequest {}).header.session;
    let iopub = zmq::create_kernel_iopub_connection(info, &session).await;
    let iopub = iopub.map_err(cannot_listen(info.iopub_url()))?;
    let shell = zmq::create_kernel_shell_connection(info, &session).await;
    let (shell, shell_requests) = shell.map_err(cannot_listen(info.shell_url()))?.split();
    let control = zmq::create_kernel_control_connection(info, &session).await;
    let (control, control_requests) = control.map_err(cannot_listen(info.control_url()))?.split();
    // No statement asks for input, but clients connect all the same.
    let stdin = zmq::create_kernel_stdin_connection(info, &session).await;
    let _stdin = stdin.map_err(cannot_listen(info.stdin_url()))?;
    let heart = zmq::create_kernel_heartbeat_connection(info).await;
    let heart = heart.map_err(cannot_listen(info.hb_url()))?;

    tokio::select! {
        () = reception.listen(Channel::Shell, shell_requests) => {}
        () = reception.listen(Channel::Control, control_requests) => {}
        () = deliver(outgoing, shell, control, iopub) => {}
        () = beat(heart) => {}
        () = reception.close() => {}
    }
    Ok(())
}

fn cannot_listen(address: String) -> impl FnOnce(zmq::RuntimeError) -> Error {
    move |cause| {
        error!("cannot listen at {address}: {cause}";
            "if another kernel is using this connection file, shut that down first")
    }
}

async fn deliver(
    mut outgoing: UnboundedReceiver<(Channel, JupyterMessage)>,
    mut shell: zmq::RouterSendConnection,
    mut control: zmq::RouterSendConnection,
    mut iopub: zmq::KernelIoPubConnection,
) {
    while let Some((channel, message)) = outgoing.recv().await {
        // A client that has left needs no answer.
        let _ = match channel {
            Channel::Shell => shell.send(message).await,
            Channel::Control => control.send(message).await,
            Channel::IoPub => iopub.send(message).await,
        };
    }
}

async fn beat(mut heart: zmq::KernelHeartbeatConnection) {
    loop {
        if heart.single_heartbeat().await.is_err() {
            sleep(AFTER_A_FAULT).await;
        }
    }
}

/// Holds the context of every request since the last interrupt.
#[derive(Clone, Default)]
struct Interrupter(Arc<Mutex<Context>>);

impl Interrupter {
    fn context(&self) -> Context {
        lock(&self.0).clone()
    }

    fn interrupt(&self) {
        std::mem::take(&mut *lock(&self.0)).interrupt();
    }
}

/// Answers at once what cannot wait, and queues the rest for the shell.
struct Reception<'a> {
    queue: mpsc::Sender<Request>,
    outbox: Outbox,
    interrupter: Interrupter,
    shutdown: Notify,
    console: &'a Console,
    complaints: Cell<usize>,
}

impl Reception<'_> {
    async fn listen(&self, channel: Channel, mut socket: zmq::RouterRecvConnection) {
        loop {
            match socket.read().await {
                Ok(message) => self.receive(Request {
                    content: Arc::new(json!(message.content)),
                    message: Arc::new(message),
                    channel,
                    outbox: self.outbox.clone(),
                    context: self.interrupter.context(),
                }),
                Err(cause) => {
                    self.complain(&cause);
                    sleep(AFTER_A_FAULT).await;
                }
            }
        }
    }

    fn receive(&self, request: Request) {
        match request.kind() {
            "interrupt_request" => request.answer(|| {
                self.interrupter.interrupt();
                Some(json!({"status": "ok"}))
            }),
            "shutdown_request" => request.answer(|| {
                self.shutdown.notify_one();
                let reply = json!({"status": "ok", "restart": request.flag("restart", false)});
                request.publish("shutdown_reply", reply.clone());
                Some(reply)
            }),
            _ if request.channel == Channel::Control => request.answer(|| request.common_reply()),
            // Jupyter restarts a kernel that has ended, but would wait for ever on one with no shell.
            _ if self.queue.send(request.clone()).is_err() => self.shutdown.notify_one(),
            _ => {}
        }
    }

    fn complain(&self, cause: &zmq::RuntimeError) {
        if self.complaints.get() == MOST_COMPLAINTS {
            return;
        }
        self.complaints.update(|count| count + 1);
        let cause = match cause {
            zmq::RuntimeError::VerifyError(_) | zmq::RuntimeError::DecodeError(_) => {
                "its signature is wrong".to_owned()
            }
            other => truncated(&one_line(&other.to_string()), LONGEST_COMPLAINT),
        };
        self.console
            .aside(&format!("rgs: dropped a message: {cause}\n"));
    }

    async fn close(&self) {
        tokio::select! {
            () = self.shutdown.notified() => {}
            () = parent::has_gone() => {}
        }
        self.interrupter.interrupt();
        sleep(LINGER).await;
    }
}
