//! The user's `spark-submit`, running the driver.

use super::log::Log;
use crate::error::{Error, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};
use tempfile::TempDir;

const PROGRAM: &str = "spark-submit";
const DRIVER: &str = include_str!("driver.py");

// The driver knows these three too. Spark names the application after the first.
const DRIVER_FILE: &str = "rgs-driver.py";
const WORKER_FILE: &str = "rgs-worker";
const SOCKET_FILE: &str = "socket";

/// A socket's whole path may have only 103 bytes on macOS.
const LONGEST_TEMPORARY_PATH: usize = 80;
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// Killed, with all that it started, when it is dropped.
pub struct Submission {
    process: Child,
    /// Where the driver calls. Spark gives it no standard input, and mixes its output with the log.
    pub listener: UnixListener,
    pub log: Log,
    _folder: TempDir,
}

impl Submission {
    pub fn start(master: &str) -> Result<Self> {
        let program = find_program()?;
        let (folder, listener) = prepare_folder().map_err(cannot_prepare)?;
        let (output, output_end) = io::pipe()?;
        let log = Log::of(output)?;
        let process = Command::new(&program)
            .arg(format!("--master={master}"))
            .arg("--deploy-mode=client")
            .arg(folder.path().join(DRIVER_FILE))
            .arg(folder.path())
            .stdin(Stdio::null())
            .stdout(output_end.try_clone()?)
            .stderr(output_end)
            // Out of reach of the terminal's Ctrl-C.
            .process_group(0)
            .spawn()
            .map_err(|cause| {
                error!("cannot run {}: {cause}", program.display(); "check that Spark is installed whole")
            })?;
        Ok(Self {
            process,
            listener,
            log,
            _folder: folder,
        })
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// Gives it this long to exit by itself.
    pub fn wait(&mut self, longest: Duration) {
        let started = Instant::now();
        while !self.has_exited() && started.elapsed() < longest {
            thread::sleep(BETWEEN_LOOKS);
        }
    }

    /// As in "exit status: 1", once it has exited.
    pub fn status(&mut self) -> Option<String> {
        Some(self.process.try_wait().ok()??.to_string())
    }

    /// The JVM then tells the cluster, and clears up.
    pub fn ask_to_exit(&self) {
        self.signal(Signal::SIGTERM);
    }

    fn signal(&self, signal: Signal) {
        // It fails only if the whole group has gone.
        let _ = killpg(Pid::from_raw(self.process.id() as i32), signal);
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
        let _ = self.process.wait();
    }
}

fn find_program() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let home = env::var_os("SPARK_HOME").filter(|home| !home.is_empty());
    let home = home.map(|home| Path::new(&home).join("bin"));
    let on_path = env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty());
    let mut places = on_path.chain(home.clone()).map(|it| it.join(PROGRAM));
    places.find(|place| place.is_file()).ok_or_else(|| {
        let elsewhere = match &home {
            Some(folder) => format!("nor in {}", folder.display()),
            None => "and SPARK_HOME is not set".to_owned(),
        };
        error!("spark= needs Apache Spark, but {PROGRAM} is not on PATH, {elsewhere}";
            "install Java 17 or later and then Spark, or set SPARK_HOME to yours:\n  pip install pyspark")
    })
}

/// A folder that only this user can enter, with the driver, the worker and the socket.
fn prepare_folder() -> io::Result<(TempDir, UnixListener)> {
    let folder = tempfile::Builder::new()
        .prefix("rgs-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(temporary_root())?;
    fs::write(folder.path().join(DRIVER_FILE), DRIVER)?;
    fs::copy(running_binary()?, folder.path().join(WORKER_FILE))?;
    let listener = UnixListener::bind(folder.path().join(SOCKET_FILE))?;
    listener.set_nonblocking(true)?;
    Ok((folder, listener))
}

/// Spark reads a path as a list of URIs, so it is given none with a comma, a `#` or the like.
fn temporary_root() -> PathBuf {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-".contains(letter);
    let suits = |path: &str| path.len() <= LONGEST_TEMPORARY_PATH && path.chars().all(is_plain);
    let usual = env::temp_dir();
    match usual.is_absolute() && usual.to_str().is_some_and(suits) {
        true => usual,
        false => PathBuf::from("/tmp"),
    }
}

/// Workers must be this very build. Linux still has it after an upgrade has replaced its file.
fn running_binary() -> io::Result<PathBuf> {
    let image = Path::new("/proc/self/exe");
    match image.exists() {
        true => Ok(image.to_owned()),
        false => env::current_exe(),
    }
}

fn cannot_prepare(cause: io::Error) -> Error {
    error!("cannot write Spark's files in {}: {cause}", temporary_root().display();
        "free some space there, or set TMPDIR to another folder")
}
