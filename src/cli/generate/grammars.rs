//! Editors' grammars: a template for each, filled in with the declared names.

use crate::commands::SECTIONS;
use crate::session::{Session, Silence};
use crate::syntax::tokens::{CONSTANTS, RESERVED};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

type Words = BTreeSet<&'static str>;

pub fn textmate() -> String {
    filled(include_str!("templates/rgs.tmLanguage.json"), "|")
}

pub fn vim() -> String {
    filled(include_str!("templates/syntax.vim"), r"\|")
}

pub fn vscode_manifest() -> String {
    include_str!("templates/package.json").replace("@VERSION@", env!("CARGO_PKG_VERSION"))
}

/// `or` is the editor's mark between alternatives. The line with `@OPTION@` is repeated for each
/// option that has choices.
fn filled(template: &str, or: &str) -> String {
    let joined = |words: &Words| Vec::from_iter(words.iter().copied()).join(or);
    let session = Session::new(&SECTIONS, Arc::new(Silence));
    let commands: Words = session.commands().map(|it| it.signature.name).collect();
    let callables: Words = session.signatures().map(|it| it.name).collect();
    let mut text = String::new();
    for line in template.split_inclusive('\n') {
        if !line.contains("@OPTION@") {
            text += line;
            continue;
        }
        for (option, words) in choices(&session) {
            text += &line
                .replace("@OPTION@", option)
                .replace("@CHOICES@", &joined(&words));
        }
    }
    text.replace("@COMMANDS@", &joined(&commands))
        .replace("@FUNCTIONS@", &joined(&(&callables - &commands)))
        .replace("@RESERVED@", &joined(&RESERVED.into()))
        .replace("@CONSTANTS@", &joined(&CONSTANTS.into()))
}

/// By the option's name, whichever command has it.
fn choices(session: &Session) -> BTreeMap<&'static str, Words> {
    let mut choices: BTreeMap<_, Words> = BTreeMap::new();
    let params = session.signatures().flat_map(|it| it.params);
    for param in params.filter(|param| !param.choices().is_empty()) {
        choices
            .entry(param.name)
            .or_default()
            .extend(param.choices());
    }
    choices
}
