//! The manual, the help and the lessons say only what the product does.

use crate::support::{
    Desk, assert_fits_screen, binary, files_under, finish, project, read_project_file,
};
use rgs::commands::{TOPICS, reference};
use rgs::error::ErrorKind;
use rgs::lessons::LESSONS;
use std::path::{Path, PathBuf};

/// Fewer than this means that the manual's blocks are no longer being found.
const FEWEST_EXAMPLES: usize = 21;

#[test]
fn the_reference_is_fresh() {
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        std::fs::write(project("docs/reference.md"), reference()).unwrap();
    }
    assert!(
        read_project_file("docs/reference.md") == reference(),
        "run INSTA_UPDATE=always cargo test --release"
    );
}

fn check_help_page(name: &str, example: &str) {
    let mut desk = Desk::after("");
    assert_fits_screen(&desk.text(&format!("help \"{name}\"")));
    if let Err(error) = desk.attempt(example) {
        assert!(error.kind == ErrorKind::Quit, "{name}: {error:?}");
    }
}

#[test]
fn every_help_page_fits_and_its_example_runs() {
    for signature in Desk::after("").session.signatures() {
        check_help_page(signature.name, signature.example);
    }
    for topic in TOPICS.iter() {
        check_help_page(topic.names[0], topic.example);
    }
}

/// The reference is left out: it is made from the help pages.
fn manual_pages() -> Vec<PathBuf> {
    let mut pages = files_under(&project("docs"));
    pages.retain(|path| path.extension().unwrap() == "md" && !path.ends_with("reference.md"));
    pages.push(project("README.md"));
    pages
}

/// A page's `rgs` blocks run in order, and a `text` block right after one must be part of its
/// output. Gives how many ran.
fn run_examples(page: &Path) -> usize {
    let text = std::fs::read_to_string(page).unwrap();
    let mut desk = Desk::after("");
    let mut examples = 0;
    let mut last_output: Option<String> = None;
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let output_above = last_output.take();
        if language == "rgs" {
            last_output = Some(desk.text(body));
            examples += 1;
        } else if language == "text"
            && let Some(output) = output_above
        {
            assert!(output.contains(body), "{}:\n{output}", page.display());
        }
    }
    examples
}

#[test]
fn every_example_in_the_manual_runs_and_shows_what_the_page_says() {
    let examples: usize = manual_pages().iter().map(|page| run_examples(page)).sum();
    assert!(examples >= FEWEST_EXAMPLES);
}

#[test]
fn every_link_to_a_file_in_the_manual_leads_to_one() {
    for page in manual_pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let folder = page.parent().unwrap();
        for after_label in text.split("](").skip(1) {
            let target = after_label.split([')', '#']).next().unwrap();
            let is_file = !target.is_empty() && !target.contains("://");
            if is_file {
                assert!(folder.join(target).exists(), "{}: {target}", page.display());
            }
        }
    }
}

#[test]
fn every_lesson_runs_offline_and_makes_a_report() {
    let folder = tempfile::tempdir().unwrap();
    for lesson in LESSONS {
        let done = finish(binary(folder.path()).args(["report", lesson.name]));
        assert_eq!(done.status, Some(0), "{}: {}", lesson.name, done.err);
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
        let out = desk.path(name);
        desk.text(&format!("out = {out:?}; source {:?}", project(script)));
        assert!(
            desk.read(name) == read_project_file(product),
            "{product} is stale"
        );
    }
}
