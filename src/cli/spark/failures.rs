//! What the user is told when Spark fails.

use super::log::gist;
use crate::error::Error;
use crate::words::counted;
use std::env::consts::{ARCH, OS};
use std::time::Duration;

/// The seconds for which Spark may run no task.
pub const PATIENCE_VARIABLE: &str = "RGS_SPARK_WAIT";

/// A reason for not starting, known by what the scripts, Java or Spark print.
struct Cause {
    marks: &'static [&'static str],
    what: &'static str,
    fix: &'static str,
}

const CAUSES: [Cause; 4] = [
    Cause {
        marks: &[
            "JAVA_HOME is not set",
            "bin/java: No such file",
            "Unable to locate a Java Runtime",
        ],
        what: "it found no Java",
        fix: "install Java 17 or later, such as the package default-jre-headless, or set JAVA_HOME to yours",
    },
    Cause {
        marks: &["UnsupportedClassVersionError"],
        what: "this Java is too old for it",
        fix: "install Java 17 or later, and set JAVA_HOME to it",
    },
    Cause {
        marks: &["Cannot run program", "Could not find valid SPARK_HOME"],
        what: "it did not find its Python",
        fix: "activate the environment that has pyspark, or set PYSPARK_PYTHON to its Python",
    },
    Cause {
        marks: &[
            "Master must ",
            "Could not parse Master URL",
            "Invalid master URL",
        ],
        what: "it knows no such master",
        fix: "write one such as \"yarn\", \"spark://host:7077\" or \"local[4]\"",
    },
];

/// What is known of an application that has ended.
pub struct Ending<'a> {
    pub master: &'a str,
    /// The driver's, or empty.
    pub exception: &'a str,
    /// That of `spark-submit`.
    pub status: Option<String>,
    pub log: Vec<String>,
}

impl Ending<'_> {
    pub fn at_start(&self) -> Error {
        let lines = self.lines();
        let is_marked = |mark: &&str| lines.iter().any(|line| line.contains(mark));
        let failure = format!("Spark did not start on {}", self.master);
        match CAUSES.iter().find(|it| it.marks.iter().any(is_marked)) {
            Some(cause) => quoting(error!("{failure}: {}", cause.what), cause.fix, &lines),
            None => {
                let fix = "check the master and Spark's configuration";
                quoting(Error::new(failure), fix, &lines)
            }
        }
    }

    pub fn after_start(&self) -> Error {
        let error = error!("the Spark application on {} has ended", self.master);
        let fix = "run the statement again, which starts another";
        quoting(error, fix, &self.lines())
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.log.clone();
        for line in gist(self.exception) {
            if !lines.iter().any(|logged| line.ends_with(logged)) {
                lines.push(line);
            }
        }
        if let Some(status) = &self.status {
            lines.push(format!("(spark-submit ended with {status})"));
        }
        lines
    }
}

pub fn of_connection(master: &str, log: &[String]) -> Error {
    let error = error!("Spark cannot reach the master {master}");
    quoting(
        error,
        "check its host and port, and that it is running",
        log,
    )
}

pub fn of_wait(master: &str, patience: Duration, log: &[String]) -> Error {
    let time = counted(patience.as_secs() as usize, "second");
    let error = error!("Spark on {master} has run no task for {time}");
    let fix = format!(
        "check that the master can be reached, and has the cores and memory for an executor; \
         to wait longer, set {PATIENCE_VARIABLE} to the seconds"
    );
    quoting(error, &fix, log)
}

pub fn of_worker(why: &str) -> Error {
    error!("{why}"; "each executor must be able to run this binary, which is for {OS} on {ARCH}, \
        from Spark's working folder, and have the memory for it outside the JVM")
}

pub fn of_job(exception: &str) -> Error {
    let fix = "mend what it names, and run the statement again";
    quoting(error!("Spark gave up on the pass"), fix, &gist(exception))
}

fn quoting(error: Error, fix: &str, lines: &[String]) -> Error {
    match lines {
        [] => error.hint(fix),
        _ => error.hint(format!("{fix}. Spark said:\n  {}", lines.join("\n  "))),
    }
}
