//! What `spark=` does without Spark. `tests/spark/` has the real one.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use rgs::context::Context;
use rgs::error::Result;
use rgs::scan::Cluster;
use rgs::session::Clusters;
use rgs::table::scan::Flow;
use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

fn with_data() -> Desk {
    Desk::after("load credit; save \"credit.parquet\"")
}

/// It finds no Spark but the one in the desk's `bin`.
fn scanning_on(master: &str, desk: &Desk) -> Command {
    let mut command = binary(desk.folder());
    let script = format!("scan \"credit.parquet\", spark='{master}'");
    command.args(["-e", &script]).env("COLUMNS", "1000");
    command.env("PATH", desk.path("bin"));
    command
        .env_remove("SPARK_HOME")
        .env_remove("RGS_SPARK_WAIT");
    command
}

/// Writes a `spark-submit` that leaves its process number and arguments, and then runs `script`.
fn mock(desk: &Desk, script: &str) {
    fs::create_dir(desk.path("bin")).unwrap();
    let notes = "echo $$ >pid; printf '%s\\n' \"$@\" >arguments";
    let text = format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{notes}\n{script}\n");
    desk.write("mock", text);
    fs::set_permissions(desk.path("mock"), Permissions::from_mode(0o755)).unwrap();
    // A file that this process wrote may still be open in another test's fork, and so could not be run.
    let mut copy = Command::new("cp");
    copy.current_dir(desk.folder());
    finish(copy.args(["mock", "bin/spark-submit"]));
}

#[track_caller]
fn refusal(command: &mut Command) -> String {
    let Finished { status, err, .. } = finish(command);
    assert_eq!(status, Some(1), "{err}");
    err
}

fn mock_is_running(desk: &Desk) -> bool {
    let probe = format!("kill -0 {}", desk.read("pid"));
    finish(Command::new("sh").args(["-c", &probe])).status == Some(0)
}

#[test]
fn without_spark_the_error_says_what_to_install() {
    let desk = with_data();
    let error = refusal(&mut scanning_on("local", &desk));
    assert_mentions(&error, &["spark-submit", "Java", "pip install pyspark"]);
    let error = refusal(scanning_on("local", &desk).env("SPARK_HOME", "/no/spark"));
    assert_mentions(&error, &["nor in /no/spark/bin"]);
}

#[test]
fn without_java_the_error_says_what_to_install() {
    let desk = with_data();
    mock(&desk, "echo 'JAVA_HOME is not set' >&2; exit 1");
    let mut command = scanning_on("local", &desk);
    command.env("PATH", "").env("SPARK_HOME", desk.folder());
    assert_mentions(&refusal(&mut command), &["no Java", "install Java 17"]);
}

#[test]
fn the_master_is_one_argument_and_never_an_option() {
    let desk = with_data();
    mock(&desk, "exit 1");
    for master in ["--help", ""] {
        let error = refusal(&mut scanning_on(master, &desk));
        assert_mentions(&error, &["is not a Spark master"]);
        assert!(!desk.path("arguments").exists());
    }
    refusal(&mut scanning_on("a \"b\" --conf $HOME; c", &desk));
    let arguments = desk.read("arguments");
    let arguments: Vec<&str> = arguments.lines().collect();
    assert_eq!(arguments[0], "--master=a \"b\" --conf $HOME; c");
    assert_eq!(arguments.len(), 4);
    assert!(!Path::new(arguments[3]).exists(), "its folder is removed");
}

#[test]
fn a_failure_to_start_quotes_the_useful_lines_of_the_log() {
    let desk = with_data();
    let log = "1 INFO Client: starting\\nSparkException: no such queue\\n\\tat Main.main\\n";
    mock(&desk, &format!("printf '{log}'; exit 3"));
    let error = refusal(&mut scanning_on("yarn", &desk));
    let expected = ["did not start on yarn", "no such queue", "exit status: 3"];
    assert_mentions(&error, &expected);
    assert_omits(&error, &["INFO", "Main.main"]);
}

#[test]
fn a_master_that_cannot_be_reached_is_named() {
    let desk = with_data();
    mock(
        &desk,
        "echo '1 WARN Failed to connect to master m:1'; exec sleep 600",
    );
    let error = refusal(&mut scanning_on("spark://m:1", &desk));
    assert_mentions(&error, &["cannot reach the master spark://m:1"]);
    assert!(!mock_is_running(&desk));
}

#[test]
fn a_spark_that_runs_no_task_is_given_up_and_ends_with_rgs() {
    let desk = with_data();
    mock(&desk, "echo '1 INFO state: ACCEPTED'; exec sleep 600");
    let error = refusal(scanning_on("yarn", &desk).env("RGS_SPARK_WAIT", "soon"));
    assert_mentions(&error, &["RGS_SPARK_WAIT is \"soon\""]);
    let error = refusal(scanning_on("yarn", &desk).env("RGS_SPARK_WAIT", "2"));
    assert_mentions(&error, &["no task for 2 seconds", "ACCEPTED"]);
    assert!(!mock_is_running(&desk));
}

#[test]
fn a_report_may_start_spark_but_neither_a_check_nor_a_hand_in() {
    let desk = with_data();
    mock(&desk, "exit 1");
    let run = |arguments: &[&str]| {
        let mut command = binary(desk.folder());
        finish(command.args(arguments).env("PATH", desk.path("bin")))
    };
    desk.write("a.rgs", "scan \"credit.parquet\", spark=\"local\"\nx = 1\n");
    let key = "exercise \"Set x.\" {\n  solution { x = 1 }\n  assert x == 1\n}\n";
    desk.write("key.rgs", key);
    assert_eq!(run(&["--check", "a.rgs"]).status, Some(0));
    let marked = run(&["mark", "key.rgs", "a.rgs", "--allow", "credit.parquet"]);
    assert_mentions(&marked.out, &["a.rgs,1,1"]);
    assert!(!desk.path("arguments").exists());
    assert_mentions(&run(&["report", "a.rgs"]).err, &["Spark did not start"]);
}

/// Starts the binary for each task, as an executor does.
#[derive(Clone)]
struct Processes {
    /// A file that is out of sight while a task runs.
    hidden: Option<PathBuf>,
}

impl Clusters for Processes {
    fn connect(&self, _: &str, _: &Context) -> Result<Arc<dyn Cluster>> {
        Ok(Arc::new(self.clone()))
    }
}

impl Cluster for Processes {
    fn master(&self) -> &str {
        "processes"
    }

    fn run(
        &self,
        job: &[u8],
        tasks: &[Vec<u8>],
        take: &mut dyn FnMut(&[u8]) -> Result<Flow>,
        _: &Context,
    ) -> Result<()> {
        for task in tasks {
            if let Some(file) = &self.hidden {
                fs::rename(file, file.with_extension("hidden"))?;
            }
            let answer = answer_of_worker(job, task);
            if let Some(file) = &self.hidden {
                fs::rename(file.with_extension("hidden"), file)?;
            }
            if take(&answer)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

fn answer_of_worker(job: &[u8], task: &[u8]) -> Vec<u8> {
    let number = |number: usize| (number as u64).to_le_bytes();
    let mut command = binary(Path::new("/"));
    command.arg("spark-task");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut worker = command.spawn().unwrap();
    let request = [
        &number(2),
        &number(job.len()),
        job,
        &number(task.len()),
        task,
    ];
    let input = worker.stdin.as_mut().unwrap();
    input.write_all(&request.concat()).unwrap();
    let mut reply = Vec::new();
    let output = worker.stdout.as_mut().unwrap();
    output.read_to_end(&mut reply).unwrap();
    assert!(worker.wait().unwrap().success());
    let answer = reply.split_off(2 * size_of::<u64>());
    assert_eq!(reply, [number(1), number(answer.len())].concat());
    answer
}

#[test]
fn the_workers_entry_gives_the_local_answer() {
    let mut desk = with_data();
    desk.session.clusters = Some(Arc::new(Processes { hidden: None }));
    let fit = "ols(Balance ~ Rating + Student).coef.se";
    let here = desk.numbers(&format!("scan \"credit.parquet\"; {fit}"));
    let there = desk.numbers(&format!("scan \"credit.parquet\", spark=\"p\"; {fit}"));
    assert_eq!(there, here);
    assert!(answer_of_worker(b"", b"").is_empty());
}

#[test]
fn the_workers_entry_tells_a_person_what_it_is() {
    let error = refusal(binary(Path::new("/")).arg("spark-task"));
    assert_mentions(&error, &["what Spark runs"]);
}

#[test]
fn a_file_that_only_this_machine_has_is_named() {
    let mut desk = with_data();
    let hidden = Some(desk.path("credit.parquet"));
    desk.session.clusters = Some(Arc::new(Processes { hidden }));
    desk.text("scan \"credit.parquet\", spark=\"p\"");
    let error = desk.refusal("Balance ~ Rating");
    assert_mentions(
        &error,
        &["an executor cannot open", "credit.parquet", "same path"],
    );
}
