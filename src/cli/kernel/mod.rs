//! The Jupyter kernel. One thread tends the sockets, and so always answers the heartbeat and the
//! control channel. Another answers the shell's requests in turn.

mod assist;
mod bundle;
mod connection;
mod display;
mod history;
mod install;
mod messages;
mod parent;
mod reception;
mod serve;
mod shell;
mod sockets;
#[cfg(test)]
mod tests;

pub use install::install;
pub use serve::serve;
