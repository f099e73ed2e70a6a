//! Answers at once the requests that cannot wait, and queues the rest for the shell.

use super::messages::{Channel, Outbox, Request};
use super::sockets::{AFTER_A_FAULT, Inlet};
use crate::cli::console::{Console, lock};
use crate::context::Context;
use crate::render::{one_line, truncated};
use jupyter_zmq_client::RuntimeError;
use serde_json::json;
use std::cell::Cell;
use std::sync::{Arc, Mutex, mpsc};
use tokio::sync::Notify;

/// Enough to show what is wrong, and too little to fill a log.
const MOST_COMPLAINTS: usize = 20;
const LONGEST_COMPLAINT: usize = 200;

/// Holds the context of every request since the last interrupt.
#[derive(Clone, Default)]
pub struct Interrupter(Arc<Mutex<Context>>);

impl Interrupter {
    fn context(&self) -> Context {
        lock(&self.0).clone()
    }

    /// Later requests get a fresh context.
    pub fn interrupt(&self) {
        std::mem::take(&mut *lock(&self.0)).interrupt();
    }
}

pub struct Reception<'a> {
    queue: mpsc::Sender<Request>,
    outbox: Outbox,
    interrupter: &'a Interrupter,
    console: &'a Console,
    shutdown: Notify,
    complaints: Cell<usize>,
}

impl<'a> Reception<'a> {
    pub fn new(
        queue: mpsc::Sender<Request>,
        outbox: Outbox,
        interrupter: &'a Interrupter,
        console: &'a Console,
    ) -> Self {
        Self {
            queue,
            outbox,
            interrupter,
            console,
            shutdown: Notify::new(),
            complaints: Cell::new(0),
        }
    }

    pub async fn listen(&self, channel: Channel, mut inlet: Inlet) {
        loop {
            match inlet.read().await {
                Ok(message) => self.receive(Request {
                    message: Arc::new(message),
                    channel,
                    outbox: self.outbox.clone(),
                    context: self.interrupter.context(),
                }),
                Err(cause) => {
                    self.complain(&cause);
                    tokio::time::sleep(AFTER_A_FAULT).await;
                }
            }
        }
    }

    pub async fn is_told_to_shut_down(&self) {
        self.shutdown.notified().await;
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
            // This fails only if the shell has died, which ends the kernel.
            _ => drop(self.queue.send(request)),
        }
    }

    fn complain(&self, cause: &RuntimeError) {
        if self.complaints.get() == MOST_COMPLAINTS {
            return;
        }
        self.complaints.update(|count| count + 1);
        let cause = match cause {
            RuntimeError::VerifyError(_) | RuntimeError::DecodeError(_) => {
                "its signature is wrong".to_owned()
            }
            other => truncated(&one_line(&other.to_string()), LONGEST_COMPLAINT),
        };
        self.console
            .aside(&format!("rgs: dropped a message: {cause}\n"));
    }
}
