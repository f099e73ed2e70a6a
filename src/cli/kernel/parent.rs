//! Notices that the Jupyter which started the kernel has gone.

use std::time::Duration;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Never ends for a kernel that was started to stand alone, which Jupyter shows by naming no parent.
pub async fn has_gone() {
    let mut system = System::new();
    let Some(parent) = parent(&mut system) else {
        return std::future::pending().await;
    };
    while living(&mut system, parent).is_some() {
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
}

fn parent(system: &mut System) -> Option<Pid> {
    let named: Pid = std::env::var("JPY_PARENT_PID").ok()?.parse().ok()?;
    // On Windows the number is a handle, and in a container it may be no process that can be seen.
    if cfg!(unix) && living(system, named).is_some() {
        return Some(named);
    }
    let own_parent = living(system, Pid::from_u32(std::process::id()))?.parent()?;
    living(system, own_parent).map(Process::pid)
}

fn living(system: &mut System, id: Pid) -> Option<&Process> {
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, nothing);
    let process = system.process(id)?;
    (process.status() != ProcessStatus::Zombie).then_some(process)
}
