//! `rgs kernel run`: joins the sockets to the shell, until the kernel is to end.

use super::messages::Channel;
use super::reception::{Interrupter, Reception};
use super::shell::Shell;
use super::sockets::{self, Sockets};
use super::{connection, parent};
use crate::cli::console::Console;
use crate::cli::runner::{internal_fault, spawn};
use crate::error::Result;
use crate::table::read;
use jupyter_protocol::ConnectionInfo;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use tokio::sync::mpsc::unbounded_channel;
use tokio::sync::oneshot;

/// Time for the last reply to leave, and for an interrupted `save` to clear up.
const LINGER: Duration = Duration::from_millis(150);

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

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(tend(&info, &interrupter, console))
}

async fn tend(info: &ConnectionInfo, interrupter: &Interrupter, console: &Console) -> Result<()> {
    let sockets = Sockets::bind(info).await?;
    let (queue, requests) = mpsc::channel();
    let (shell_is_alive, shell_has_died) = oneshot::channel::<()>();
    spawn(move || {
        let _dropped_by_a_panic = shell_is_alive;
        Shell::new(requests).run();
    })?;
    let (outbox, outgoing) = unbounded_channel();
    let reception = Reception::new(queue, outbox, interrupter, console);

    let closing = async {
        tokio::select! {
            () = reception.is_told_to_shut_down() => {}
            () = parent::has_gone() => {}
        }
        interrupter.interrupt();
        tokio::time::sleep(LINGER).await;
    };
    // Only the last two ever end.
    tokio::select! {
        () = reception.listen(Channel::Shell, sockets.shell) => Ok(()),
        () = reception.listen(Channel::Control, sockets.control) => Ok(()),
        () = sockets.senders.deliver(outgoing) => Ok(()),
        () = sockets::echo(sockets.heart) => Ok(()),
        () = closing => Ok(()),
        // Jupyter restarts a kernel that has ended, but would wait for ever on one with no shell.
        _ = shell_has_died => Err(internal_fault()),
    }
}
