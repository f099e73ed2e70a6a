//! A session holds commands, a command runs on a call, and a call holds the session. The three are
//! therefore declared together, and the other files give them their methods.

use super::bookmark::Bookmark;
use super::frame::{Caller, Frame};
use super::guest::Guest;
use super::history::History;
use super::open_draw::OpenDraw;
use super::open_group::OpenGroup;
use super::sheet::Posed;
use super::state::State;
use super::unread::Unread;
use crate::context::Context;
use crate::error::{Result, Span};
use crate::expr::functions;
use crate::expr::signature::{Matched, Signature};
use crate::formula::transforms::TERM_FUNCTIONS;
use crate::model::Value;
use crate::render::Digits;
use crate::render::prose::Prose;
use crate::scan::Cluster;
use crate::table::Table;
use std::path::PathBuf;
use std::sync::Arc;

/// What a statement that is only this command does with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Show,
    /// Its table becomes the current one.
    Use,
    /// Shown, and left out of the history.
    Aside,
}

pub type Run = fn(&mut Call) -> Result<Value>;

/// Refuses what the arguments' text alone shows to be wrong, beyond what the parameters say.
pub type Check = fn(&Session, &Matched) -> Result<()>;

pub struct Command {
    pub signature: Signature,
    pub effect: Effect,
    pub run: Run,
    /// For `rgs --check`.
    pub check: Check,
    /// It gives a number or a list, so its name alone calls it even inside an expression.
    pub is_lone_call: bool,
    /// Its table keeps the name that it gave it, and does not take a variable's.
    pub names_its_table: bool,
    /// Its errors may point into another script.
    pub runs_a_script: bool,
    /// A formula that stands alone is a call of this command.
    pub fits_bare_formulas: bool,
    /// Its name is too ordinary to reserve, so a function of the user's may take it.
    pub yields_its_name: bool,
    /// It may be given a scanned table. Any other command would take that for one with no rows.
    pub scans: bool,
}

/// Commands under a heading.
pub type Section = (&'static str, &'static [Command]);

/// A command's view of its arguments. Each is evaluated when and how the command asks, and the call
/// fails if one is never read.
pub struct Call<'a> {
    pub session: &'a mut Session,
    pub span: &'a Span,
    /// Whether the call is the whole statement.
    pub is_statement: bool,
    /// As [`Command::scans`].
    pub(super) scans: bool,
    pub(super) matched: Matched<'a>,
    pub(super) unread: Unread<'a>,
    /// The value of `data=`, which is worked out only once, since it may draw rows at random.
    /// Without one, the open group may lend its rows.
    pub(super) data: Option<Table>,
}

/// Where a session's results go. The session itself prints nothing.
pub trait Output: Send + Sync {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()>;
    /// Text for another program to read, which goes out just as it is.
    fn write(&self, text: &str) -> Result<()>;
    fn receipt(&self, lines: &[String]);

    /// For an output that sets what is printed apart from a statement's own value.
    fn print(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        self.show(values, digits, context)
    }

    fn exercise(&self, posed: &Posed, context: &Context) -> Result<()> {
        self.show(&[posed.shown(posed.was_due)], Digits::default(), context)
    }

    /// For one that is posed by its lesson's name, where the cell above has the question.
    fn exercise_by_name(&self, posed: &Posed, context: &Context) -> Result<()> {
        self.show(&[posed.invitation()], Digits::default(), context)
    }

    /// Prose is worked out only for an output that shows it.
    fn wants_prose(&self) -> bool {
        false
    }

    fn prose(&self, _prose: &Prose) -> Result<()> {
        Ok(())
    }
}

/// Finds or starts what `spark=` names.
pub trait Clusters: Send + Sync {
    fn connect(&self, master: &str, context: &Context) -> Result<Arc<dyn Cluster>>;
}

/// For a copy of the session that works out of sight.
pub struct Silence;

impl Output for Silence {
    fn show(&self, _: &[Value], _: Digits, _: &Context) -> Result<()> {
        Ok(())
    }

    fn write(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn receipt(&self, _: &[String]) {}
}

/// How the checks of an exercise stand, in the copy of the session that runs them.
#[derive(Clone)]
pub enum Judging {
    Checking,
    /// An assert has failed.
    Failed {
        why: Option<String>,
        /// If not, its condition could not be worked out.
        is_false: bool,
    },
}

#[derive(Clone)]
pub struct Session {
    pub sections: &'static [Section],
    pub state: State,
    pub output: Arc<dyn Output>,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub history: History,
    /// Through which the running statement is watched and interrupted.
    pub context: Context,
    /// `None` where `spark=` is not allowed.
    pub clusters: Option<Arc<dyn Clusters>>,
    pub judging: Option<Judging>,
    /// The session whose functions this one has borrowed.
    pub guest: Option<Arc<Guest>>,
    /// The exercise that a notebook last entered or left.
    pub(super) bookmark: Option<Arc<Bookmark>>,
    pub(super) frame: Frame,
    /// One for each open call of the user's functions, innermost last.
    pub(super) callers: Vec<Caller>,
    /// Innermost last.
    pub(super) groups: Vec<OpenGroup>,
    /// While the bootstrap works an expression out.
    pub(super) draw: Option<Arc<OpenDraw>>,
    /// While a set or a setting is looked up, which no group narrows.
    pub(super) keeps_lists_whole: bool,
    /// While a formula is bound, which can use only the functions that can be expanded.
    pub(super) is_in_formula: bool,
    /// Inside `repeat` and `tune`, where a receipt each time round would bury the result.
    pub(super) is_quiet: bool,
    pub(super) scripts_open: usize,
}

impl Session {
    pub fn new(sections: &'static [Section], output: Arc<dyn Output>) -> Self {
        Self {
            sections,
            state: State::default(),
            output,
            folder: PathBuf::new(),
            history: History::default(),
            context: Context::default(),
            clusters: None,
            judging: None,
            guest: None,
            bookmark: None,
            frame: Frame::default(),
            callers: Vec::new(),
            groups: Vec::new(),
            draw: None,
            keeps_lists_whole: false,
            is_in_formula: false,
            is_quiet: false,
            scripts_open: 0,
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &'static Command> + use<> {
        self.sections.iter().flat_map(|(_, commands)| *commands)
    }

    pub fn command(&self, name: &str) -> Option<&'static Command> {
        self.commands()
            .find(|command| command.signature.name == name)
            .filter(|command| !(command.yields_its_name && self.state.functions.contains_key(name)))
    }

    /// Every command, function and transform.
    pub fn signatures(&self) -> impl Iterator<Item = &'static Signature> + use<> {
        let commands = self.commands().map(|command| &command.signature);
        let functions = functions::all().map(|function| &function.signature);
        let transforms = TERM_FUNCTIONS.iter().map(|transform| &transform.signature);
        commands
            .chain(functions)
            .chain([&functions::QUOTE])
            .chain(transforms)
    }

    pub fn signature(&self, name: &str) -> Option<&'static Signature> {
        self.signatures().find(|signature| signature.name == name)
    }

    /// The names of all that can be called, the user's own functions included.
    pub fn callable_names(&self) -> Vec<&str> {
        let own = self.state.functions.keys().map(String::as_str);
        let built_in = self.signatures().map(|signature| signature.name);
        own.chain(built_in.map(|name| -> &str { name })).collect()
    }

    pub fn receipt(&self, lines: &[String]) {
        if !self.is_quiet && !lines.is_empty() && !self.context.is_interrupted() {
            self.output.receipt(lines);
        }
    }
}
