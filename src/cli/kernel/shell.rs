//! Answers the shell's requests in turn, with one session for them all.

use super::assist;
use super::bundle::{self, Bundle};
use super::display::Display;
use super::history::History;
use super::messages::Request;
use crate::cli::runner::watched;
use crate::cli::spark::Spark;
use crate::commands::SECTIONS;
use crate::error::{ErrorKind, Result, Source};
use crate::render::report_of;
use crate::session::{Output, Passage, Session, Silence, passages};
use crate::syntax::{StatementKind, parse_expression};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

/// "Run all" sends its cells one by one, and an early one can fail before the last has arrived.
const WAIT_FOR_STRAGGLERS: Duration = Duration::from_millis(50);
const ON_QUIT: &str = "quit ended this cell, and the session goes on; \
                       to end that too, shut the kernel down";

pub struct Shell {
    requests: Receiver<Request>,
    session: Session,
    history: History,
    /// What was waiting when a cell failed.
    stranded: Vec<Request>,
}

impl Shell {
    pub fn new(requests: Receiver<Request>) -> Self {
        let mut session = Session::new(&SECTIONS, Arc::new(Silence));
        session.clusters = Some(Arc::new(Spark));
        Self {
            requests,
            session,
            history: History::default(),
            stranded: Vec::new(),
        }
    }

    pub fn run(mut self) {
        while let Ok(request) = self.requests.recv() {
            request.answer(|| self.reply(&request));
            for request in std::mem::take(&mut self.stranded) {
                request.answer(|| match request.kind() {
                    // Without a count, which JupyterLab would show as if the cell had run.
                    "execute_request" => Some(json!({"status": "aborted"})),
                    _ => self.reply(&request),
                });
            }
        }
    }

    fn reply(&mut self, request: &Request) -> Option<Json> {
        self.session.context = request.context.clone();
        let code = request.text("code");
        let before_cursor = || assist::before_cursor(code, &request.content()["cursor_pos"]);
        Some(match request.kind() {
            "execute_request" => self.execute(request),
            "complete_request" => assist::completions(before_cursor(), &self.session),
            "inspect_request" => self.inspect(code.to_owned(), before_cursor().len()),
            "is_complete_request" => assist::completeness(code),
            "history_request" => self.history.reply(request.content()),
            "comm_info_request" => json!({"status": "ok", "comms": {}}),
            // There are no targets, and the protocol has such a comm closed at once.
            "comm_open" => {
                let closing = json!({"comm_id": request.text("comm_id"), "data": {}});
                request.publish("comm_close", closing);
                return None;
            }
            _ => return request.common_reply(),
        })
    }

    fn execute(&mut self, request: &Request) -> Json {
        let code = request.text("code");
        let is_silent = request.flag("silent", false);
        let mut name = "cell".to_owned();
        if !is_silent && request.flag("store_history", true) {
            self.history.add(code);
            name = format!("In[{}]", self.history.count());
        }
        let count = self.history.count();
        if !is_silent {
            request.publish(
                "execute_input",
                json!({"code": code, "execution_count": count}),
            );
        }
        let display = Arc::new(Display::new((!is_silent).then(|| request.clone())));
        self.session.output = display.clone();
        let mut outcome = self.run_cell(&Source::new(name, code), &display);
        let mut payload = Vec::new();
        if matches!(&outcome, Err(error) if error.kind == ErrorKind::Quit) {
            // A console leaves on this, and a notebook takes no notice.
            payload.push(json!({"source": "ask_exit", "keepkernel": false}));
            display.receipt(&[ON_QUIT.to_owned()]);
            outcome = Ok(());
        }
        display.close();
        self.session.output = Arc::new(Silence);

        let mut reply = match outcome {
            Ok(()) => json!({
                "status": "ok",
                "payload": payload,
                "user_expressions": self.user_expressions(&request.content()["user_expressions"]),
            }),
            Err(error) if is_silent => failed(bundle::of_error(&error)),
            Err(error) => self.fail(request, bundle::of_error(&error)),
        };
        reply["execution_count"] = count.into();
        reply
    }

    /// Cells are stranded before the reply goes, so none that is sent after it is aborted.
    fn fail(&mut self, request: &Request, error: Json) -> Json {
        if request.flag("stop_on_error", true) {
            while let Ok(waiting) = self.requests.recv_timeout(WAIT_FOR_STRAGGLERS) {
                self.stranded.push(waiting);
            }
        }
        request.publish("error", error.clone());
        failed(error)
    }

    /// Stops at the first error, and keeps what the statements before it did.
    fn run_cell(&mut self, source: &Arc<Source>, display: &Display) -> Result<()> {
        let statements = self.session.parse(source)?;
        let last = statements.iter().rfind(|it| !it.is_prose());
        for passage in passages(&statements) {
            match passage {
                Passage::Prose(lines) => {
                    let lines = lines.to_vec();
                    self.advance(display, move |session| session.narrate(&lines))?;
                }
                Passage::Code(code) => {
                    for statement in code {
                        let is_last = last.is_some_and(|last| std::ptr::eq(last, statement));
                        if is_last && matches!(statement.kind, StatementKind::Show(_)) {
                            display.expect_result(self.history.count());
                        }
                        let statement = statement.clone();
                        self.advance(display, move |session| session.execute(&statement))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The session becomes what `work` makes of it, unless that fails or is interrupted.
    fn advance(
        &mut self,
        display: &Display,
        work: impl FnOnce(&mut Session) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let work = |mut draft: Session| work(&mut draft).map(|()| draft);
        let outcome = watched(&self.session, work, &|is_slow| {
            display.keep_up();
            if is_slow {
                display.show_progress(self.session.context.status());
            }
        });
        display.flush();
        display.clear_progress();
        let advanced = outcome?;
        // A receipt cannot fail its statement, but none may be lost in silence.
        display.require_room()?;
        self.session = advanced;
        Ok(())
    }

    /// Each is worked out on a copy of the session.
    fn user_expressions(&self, asked: &Json) -> Json {
        let mut answers = json!({});
        for (name, text) in asked.as_object().into_iter().flatten() {
            let text = text.as_str().unwrap_or_default().to_owned();
            let work = move |mut copy: Session| {
                let value = copy.evaluate(&parse_expression("expression", &text)?)?;
                let digits = copy.state.digits;
                Ok(Bundle::of_report(
                    &report_of(&value, digits, &copy.context)?,
                    digits,
                ))
            };
            answers[name] = match watched(&self.session, work, &|_| {}) {
                Ok(bundle) => bundle.within(json!({"status": "ok"})),
                Err(error) => failed(bundle::of_error(&error)),
            };
        }
        answers
    }

    fn inspect(&self, code: String, cursor: usize) -> Json {
        let work = move |mut copy: Session| assist::inspection(&code, cursor, &mut copy);
        match watched(&self.session, work, &|_| {}) {
            Ok(Some(bundle)) => bundle.within(json!({"status": "ok", "found": true})),
            Ok(None) => json!({"status": "ok", "found": false, "data": {}, "metadata": {}}),
            Err(error) => failed(bundle::of_error(&error)),
        }
    }
}

fn failed(mut error: Json) -> Json {
    error["status"] = "error".into();
    error
}
