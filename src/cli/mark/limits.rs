//! A process's memory, and the limits that the operating system can set as a second line.

use super::protocol::Limits;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub struct Gauge {
    system: System,
    id: Pid,
}

impl Gauge {
    pub fn of(process_id: u32) -> Self {
        Self {
            system: System::new(),
            id: Pid::from_u32(process_id),
        }
    }

    /// Zero once the process has ended.
    pub fn bytes_held(&mut self) -> u64 {
        let asked = ProcessRefreshKind::nothing().with_memory();
        self.read(asked).map_or(0, Process::memory)
    }

    fn read(&mut self, asked: ProcessRefreshKind) -> Option<&Process> {
        let own = ProcessesToUpdate::Some(&[self.id]);
        self.system
            .refresh_processes_specifics(own, true, asked.without_tasks());
        self.system.process(self.id)
    }
}

/// These are looser than the marker's own watch, and hold should that fail or come too late.
#[cfg(unix)]
pub fn ask_system_to_enforce(limits: &Limits) {
    use nix::sys::resource::{Resource, setrlimit};

    /// Addresses that threads reserve and never fill: a stack and a heap for each of several pools.
    const RESERVED_PER_CORE: u64 = 384 << 20;

    let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let mut caps = vec![(Resource::RLIMIT_FSIZE, 0), (Resource::RLIMIT_CORE, 0)];
    let asked = ProcessRefreshKind::nothing().with_memory().with_cpu();
    if let Some(process) = Gauge::of(std::process::id()).read(asked) {
        let seconds_used = process.accumulated_cpu_time().div_ceil(1000);
        let seconds = seconds_used + (limits.total_time().as_secs() + 2) * cores;
        // A list that grows holds its old and its new place at once.
        let addresses = process.virtual_memory() + 2 * limits.bytes + cores * RESERVED_PER_CORE;
        caps.extend([
            (Resource::RLIMIT_CPU, seconds),
            (Resource::RLIMIT_AS, addresses),
        ]);
    }
    for (resource, cap) in caps {
        // It fails where a lower limit is set already, and for addresses on some versions of macOS.
        let _ = setrlimit(resource, cap as _, cap as _);
    }
}

#[cfg(not(unix))]
pub fn ask_system_to_enforce(_: &Limits) {}
