//! Which files of the source may use which.

mod import_graph;
mod source_file;

use crate::support::{files_under, project, read_project_file};
use import_graph::ImportGraph;

/// What marks the use of a library, and the one module that may use it.
const ONLY_USERS: [(&str, &str); 5] = [
    ("pest::", "syntax"),
    ("polars", "table"),
    ("comfy_table::", "render"),
    ("rustyline::", "cli"),
    ("println!", "cli"),
];

/// The folders of the two crates, the lower first.
const CRATES: [&str; 2] = ["engine/src", "src"];

/// The modules of both crates, in the order of their declarations.
fn module_declarations() -> String {
    let roots = CRATES.map(|folder| read_project_file(&format!("{folder}/lib.rs")));
    let lines = roots.iter().flat_map(|root| root.split_inclusive('\n'));
    lines.filter(|line| line.starts_with("pub mod ")).collect()
}

/// Each file's path from its crate's folder, and its text, as if the two crates were one.
fn sources() -> Vec<(String, String)> {
    let mut sources = vec![("lib.rs".to_owned(), module_declarations())];
    for root in CRATES.map(project) {
        for path in files_under(&root) {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            if name.ends_with(".rs") && name != "lib.rs" {
                let text = std::fs::read_to_string(&path).unwrap();
                sources.push((name.replace('\\', "/"), text));
            }
        }
    }
    sources
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let declarations = module_declarations();
    let layers: Vec<&str> = declarations
        .lines()
        .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
        .collect();
    for (path, text) in sources() {
        let module = path.split(['/', '.']).next().unwrap();
        let Some(layer) = layers.iter().position(|&name| name == module) else {
            continue;
        };
        let is_code = |line: &&str| !line.trim_start().starts_with("//");
        let code: String = text.lines().filter(is_code).collect();
        for lower in &layers[layer + 1..] {
            assert!(
                !code.contains(&format!("crate::{lower}::")),
                "{path} uses {lower}"
            );
        }
        for (library, only_user) in ONLY_USERS {
            assert!(
                module == only_user || !code.contains(library),
                "{path} uses {library}"
            );
        }
    }
}

/// What marks a route to files, the network or other processes.
const ROUTES: [&str; 20] = [
    "std::fs",
    " fs::",
    "{fs",
    "std::net",
    "TcpStream",
    "ureq",
    "tempfile",
    "glob::glob",
    "stdin()",
    "std::process",
    ".exists()",
    ".try_exists()",
    ".is_file()",
    ".is_dir()",
    ".is_symlink()",
    "path.metadata()",
    ".read_dir()",
    ".read_link()",
    ".canonicalize()",
    "from_path(",
];

/// These ask `table::confinement` first. No statement can call into `cli`.
const GATEKEEPERS: [&str; 8] = [
    "table/confinement/",
    "table/download.rs",
    "table/files.rs",
    "table/folders.rs",
    "table/read/source.rs",
    "table/replace.rs",
    "cli/",
    "main.rs",
];

/// These run only once a gatekeeper has opened their file.
const BEHIND_THE_GATE: [&str; 2] = ["table/read/input.rs", "table/write/workbook/mod.rs"];

#[test]
fn every_route_out_of_the_process_passes_its_confinement() {
    for (path, text) in sources() {
        let mut exempt = GATEKEEPERS.iter().chain(&BEHIND_THE_GATE);
        if exempt.any(|start| path.starts_with(start)) {
            continue;
        }
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        for route in ROUTES {
            assert!(
                !code.contains(route),
                "{path} uses {route}, which would not confine a hand-in; see table::folders"
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut sources = sources();
    // A fit holds its spec and details, which make and describe fits, so these types are recursive.
    sources.retain(|(path, _)| path != "model/fit.rs");
    let circles = ImportGraph::new(&sources).circles();
    assert!(
        circles.is_empty(),
        "circles of imports:\n{}",
        circles.join("\n")
    );
}

fn circles_in(sources: &[(&str, &str)]) -> Vec<String> {
    ImportGraph::new(sources).circles()
}

#[test]
fn a_circle_is_found_through_any_kind_of_path() {
    let circles = circles_in(&[
        ("m/mod.rs", "mod a; mod b; mod c; pub use b::B;"),
        ("m/a.rs", "use super::{B as Other}; pub struct A;"),
        ("m/b.rs", "use crate::m::c::{self}; pub struct B(c::C);"),
        ("m/c.rs", "use super::a::*; pub struct C(A);"),
    ]);
    assert_eq!(
        circles,
        ["m/a.rs -(B)-> m/b.rs -(C)-> m/c.rs -(A)-> m/a.rs"]
    );
}

#[test]
fn a_parent_is_in_a_circle_only_if_it_uses_its_child() {
    let child = ("m/a.rs", "pub fn run(_: super::Shared) {}");
    let re_exports = ("m/mod.rs", "mod a; pub use a::run; pub struct Shared;");
    assert!(circles_in(&[child, re_exports]).is_empty());
    let calls = (
        "m/mod.rs",
        "mod a; pub struct Shared; fn start() { a::run(Shared) }",
    );
    assert_eq!(
        circles_in(&[child, calls]),
        ["m/a.rs -(Shared)-> m/mod.rs -(run)-> m/a.rs"]
    );
}

#[test]
fn comments_strings_and_unit_tests_import_nothing() {
    let mentions_b = r##"
        /// See [`super::b::B`].
        pub const A: (char, &'static str, &str) = ('"', "\" super::b::B", r#"" super::b::B"#);
        #[cfg(test)]
        mod tests { use crate::m::b::B; }"##;
    let circles = circles_in(&[
        ("m/mod.rs", "mod a; mod b;"),
        ("m/a.rs", mentions_b),
        ("m/b.rs", "use super::a::A; pub struct B;"),
    ]);
    assert!(circles.is_empty(), "{circles:?}");
}
