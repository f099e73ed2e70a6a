//! The manual, the help and the lessons say only what the product does.

use crate::support::{Desk, binary, finish, project};
use rgs::error::ErrorKind;
use std::path::PathBuf;

fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(path.to_str().unwrap())
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn the_reference_is_fresh() {
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        std::fs::write(project("docs/reference.md"), rgs::commands::reference()).unwrap();
    }
    assert!(
        read("docs/reference.md") == rgs::commands::reference(),
        "run INSTA_UPDATE=always cargo test --release"
    );
}

#[test]
fn every_help_page_fits_and_its_example_runs() {
    let signatures = Desk::after("")
        .session
        .signatures()
        .map(|signature| (signature.name, signature.example));
    for (name, example) in signatures.chain(
        rgs::commands::TOPICS
            .iter()
            .map(|topic| (topic.names[0], topic.example)),
    ) {
        let mut desk = Desk::after("");
        assert!(
            desk.text(&format!("help \"{name}\""))
                .lines()
                .all(|line| line.chars().count() <= 80),
            "{name}"
        );
        let outcome = desk.attempt(example);
        assert!(
            outcome
                .as_ref()
                .err()
                .is_none_or(|error| error.kind == ErrorKind::Quit),
            "{name}: {outcome:?}"
        );
    }
}

/// A page's `rgs` blocks run in order, and a `text` block right after one must be part of its output.
#[test]
fn every_example_in_the_manual_runs_and_shows_what_the_page_says() {
    let pages = files_in("docs")
        .into_iter()
        .filter(|path| path.extension().unwrap() == "md" && !path.ends_with("reference.md"));
    let mut examples = 0;
    for page in pages.chain([project("README.md")]) {
        let (text, mut desk) = (std::fs::read_to_string(&page).unwrap(), Desk::after(""));
        let mut output = None;
        for block in text.split("```").skip(1).step_by(2) {
            match (block.split_once('\n').unwrap(), output.take()) {
                (("rgs", script), _) => {
                    (output, examples) = (Some(desk.text(script)), examples + 1)
                }
                (("text", expected), Some(output)) => {
                    assert!(output.contains(expected), "{}:\n{output}", page.display())
                }
                _ => {}
            }
        }
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://") && !link.is_empty())
        {
            assert!(
                page.parent().unwrap().join(link).exists(),
                "{}: {link}",
                page.display()
            );
        }
    }
    assert!(examples > 20);
}

#[test]
fn every_lesson_runs_offline_and_makes_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = std::fs::read_dir(project("scripts"))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().is_file());
    assert_eq!(scripts.count(), rgs::lessons::LESSONS.len());
    for lesson in rgs::lessons::LESSONS {
        assert!(
            lesson.name == "tour"
                || (lesson.text.contains("\nassert ") && lesson.text.contains("## Exercises"))
        );
        for task in ["lesson", "report"] {
            let done = finish(binary(folder.path()).args([task, lesson.name]));
            assert_eq!(done.status, Some(0), "{}: {}", lesson.name, done.err);
        }
    }
}

#[test]
fn the_simulated_data_and_the_readmes_figure_are_what_their_scripts_make() {
    for (script, product) in [
        (
            "scripts/data/advertising_sim.rgs",
            "datasets/advertising_sim.csv",
        ),
        ("scripts/data/figure.rgs", "docs/figure.svg"),
    ] {
        let mut desk = Desk::after("");
        let name = product.rsplit('/').next().unwrap();
        desk.text(&format!(
            "out = {:?}; source {:?}",
            desk.path(name),
            project(script)
        ));
        assert!(desk.read(name) == read(product), "{product} is stale");
    }
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let library = read("src/lib.rs");
    let layers: Vec<&str> = library
        .lines()
        .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
        .collect();
    let only_users = [
        ("pest::", "syntax"),
        ("polars", "table"),
        ("comfy_table::", "render"),
        ("rustyline::", "cli"),
        ("println!", "cli"),
    ];
    for path in files_in("src") {
        let module = path
            .strip_prefix(project("src"))
            .unwrap()
            .with_extension("")
            .iter()
            .next()
            .unwrap()
            .to_string_lossy()
            .into_owned();
        let (text, Some(own)) = (
            std::fs::read_to_string(&path).unwrap(),
            layers.iter().position(|layer| *layer == module),
        ) else {
            continue;
        };
        let code: String = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        layers[own + 1..].iter().for_each(|lower| {
            assert!(
                !code.contains(&format!("crate::{lower}::")),
                "{} uses {lower}",
                path.display()
            )
        });
        only_users.iter().for_each(|(library, user)| {
            assert!(
                module == *user || !code.contains(library),
                "{} uses {library}",
                path.display()
            )
        });
    }
}
