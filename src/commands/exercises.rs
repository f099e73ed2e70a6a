//! What a student types at an exercise.

use super::declare::{aside, command};
use crate::error::{Result, Source};
use crate::expr::signature::{Param, Takes, named, optional, required};
use crate::lessons;
use crate::model::Value;
use crate::render::prose;
use crate::report::{Block, Report};
use crate::session::{Call, Command, Judging, Posed, Verdict, read_script};
use crate::syntax::ExprKind;
use crate::table::{Kind, Vector, write};
use crate::words::counted;
use std::sync::Arc;

const NUMBER: Param = optional(
    "number",
    Takes::Value,
    "which exercise, if not the present one",
);
const OF: Param = named(
    "of",
    Takes::Path,
    "the lesson or the sheet that has it, as in a notebook",
);

pub const COMMANDS: &[Command] = &[
    unreserved(command(
        "exercise",
        "Poses a question. Its block holds any hints, a solution, and the asserts that judge an \
         answer, each with what to say if it fails. Other statements there prepare the judging, \
         on a copy of the session. Alone, it shows the present question again. With a number and \
         `of=`, it poses a lesson's exercise, and puts the data as the lesson has them there.",
        "load credit\n\
         exercise \"Fit Balance on Rating, and call the model m.\" {\n  \
           hint \"The response goes on the left of ~.\"\n  \
           solution { m = Balance ~ Rating }\n  \
           assert m.terms == [\"Rating\"], \"m should have Rating as its only term\"\n\
         }",
        &[
            optional(
                "question",
                Takes::Value,
                "text in quotes, and then the block; or an exercise's number",
            ),
            OF,
        ],
        exercise,
    )),
    unreserved(command(
        "hint",
        "Shows the present exercise's next hint.",
        "exercise \"Set n to a dozen.\" { hint \"Think of eggs.\"; assert n == 12 }\nhint",
        &[
            optional(
                "number",
                Takes::Value,
                "which exercise; in an exercise's block, the hint's text",
            ),
            OF,
        ],
        hint,
    )),
    unreserved(command(
        "solution",
        "Shows the present exercise's solution, and does not run it.",
        "exercise \"Set n to a dozen.\" { solution { n = 12 }; assert n == 12 }\nsolution",
        &[NUMBER, OF],
        solution,
    )),
    unreserved(command(
        "done",
        "Judges your answer to the present exercise, and changes nothing. Its fields are \
         `exercise`, `right` and `reason`.",
        "exercise \"Set n to a dozen.\" { assert n == 12, \"a dozen is 12\" }\nn = 12\ndone",
        &[NUMBER, OF],
        done,
    )),
    unreserved(command(
        "next",
        "Goes on to the next exercise, or after the last to the first that is not right yet.",
        "exercise \"Set n to a dozen.\" { assert n == 12 }\n\
         exercise \"Set k to a score.\" { assert k == 20 }\nnext",
        &[],
        next,
    )),
    Command {
        yields_its_name: true,
        ..command(
            "resume",
            "Puts the tables, the variables and the random numbers back as a lesson has them at an \
             exercise, so that it can go on whatever the answer did. Your own names stay.",
            "exercise 1, of=\"basics\"\nload auto\nresume 1, of=\"basics\"\nmean(price)",
            &[required("number", Takes::Value, "the exercise's"), OF],
            resume,
        )
    },
];

const fn unreserved(command: Command) -> Command {
    Command {
        yields_its_name: true,
        ..aside(command)
    }
}

fn present(call: &Call) -> Result<Posed> {
    require_no_judging(call)?;
    call.session.state.exercises.present().cloned()
}

fn require_no_judging(call: &Call) -> Result<()> {
    if call.session.judging.is_some() {
        refuse!("`{}` cannot run while an answer is judged", call.signature().name;
            "take it out of the exercise's checks");
    }
    Ok(())
}

/// The exercise that the call names, which becomes the present one.
fn chosen(call: &mut Call, parameter: &str) -> Result<Posed> {
    require_no_judging(call)?;
    if call.has("of") {
        let (lesson, number) = by_name(call, parameter)?;
        call.session.recall_exercise(&lesson, number)?;
        call.session.state.exercises.turn_to(number);
    } else if let Some(number) = call.optional(parameter, |it| it.as_count(1))? {
        if number > call.session.state.exercises.all().len() {
            refuse!("exercise {number} has not been posed";
                "in a notebook, first run the cell under its question");
        }
        call.session.state.exercises.turn_to(number);
    }
    present(call)
}

fn by_name(call: &mut Call, parameter: &str) -> Result<(Arc<Source>, usize)> {
    require_no_judging(call)?;
    let number = call.optional(parameter, |it| it.as_count(1))?;
    let (Some(number), Some(name)) = (number, call.path_text("of")?) else {
        let command = call.signature().name;
        refuse!("this needs both an exercise's number and its lesson";
            "write {command} 1, of=\"basics\"");
    };
    call.require_all_read()?;
    let path = write::locate(&name, &call.session.folder);
    if !lessons::means_a_file(&name, &path) {
        return Ok((lessons::find(&name)?, number));
    }
    call.note_path("of");
    let sheet = read_script(&path).map_err(|error| {
        error.hint("a notebook needs the sheet that it was made from beside it")
    })?;
    Ok((sheet, number))
}

fn is_given_text(call: &Call, parameter: &str) -> bool {
    let given = call.given(parameter);
    given.is_some_and(|expr| matches!(expr.kind, ExprKind::Text(_)))
}

fn way_on(call: &Call) -> &'static str {
    if call.session.follows_a_notebook() {
        "Go on with the cells below."
    } else {
        "`next` goes on."
    }
}

fn exercise(call: &mut Call) -> Result<Value> {
    if is_given_text(call, "question") {
        refuse!("an exercise is a question in quotes, and then a block";
            "start the block on the same line: exercise \"…\" {{ assert … }}");
    }
    if !call.has("of") {
        let posed = chosen(call, "question")?;
        return Ok(posed.shown(!call.session.follows_a_notebook()));
    }
    let (lesson, number) = by_name(call, "question")?;
    call.session.enter_exercise(&lesson, number)?;
    let (posed, context) = (present(call)?, call.context());
    call.session.output.exercise_by_name(&posed, &context)?;
    Ok(Value::Nothing)
}

fn resume(call: &mut Call) -> Result<Value> {
    let (lesson, number) = by_name(call, "number")?;
    call.session.leave_exercise(&lesson, number)?;
    Ok(Value::Nothing)
}

fn hint(call: &mut Call) -> Result<Value> {
    if is_given_text(call, "number") {
        refuse!("this hint stands outside any exercise";
            "put it between the braces of exercise \"…\" {{ … }}; to read a hint, type hint alone");
    }
    let posed = chosen(call, "number")?;
    let way_out = match posed.exercise.solution {
        Some(_) => "`solution` shows an answer.",
        None => way_on(call),
    };
    let count = posed.hints.len();
    if count == 0 {
        let text = format!("{} has no hint. {way_out}", posed.title());
        return Ok(Value::Nothing.shown_as(Report::default().text(text)));
    }
    // Past the last they come round again, since the earlier ones may have left the screen.
    let index = posed.progress.hints_shown % count;
    let sheet = &mut call.session.state.exercises;
    sheet.progress_mut(posed.number).hints_shown += 1;
    let mut title = format!("Hint {} of {count}", index + 1);
    // There the question above need not be the present one.
    if call.session.follows_a_notebook() {
        title += &format!(" for exercise {}", posed.number);
    }
    if posed.progress.hints_shown >= count {
        title += ", again";
    }
    let mut report = Report::titled(title).then(prose::to_report(&posed.hints[index]));
    if posed.progress.hints_shown >= count {
        report = report.with(Block::Advice(format!("There are no more. {way_out}")));
    }
    let text = Vector::text(prose::to_markdown(&posed.hints[index]).trim_end());
    Ok(Value::from(text).shown_as(report))
}

fn solution(call: &mut Call) -> Result<Value> {
    let posed = chosen(call, "number")?;
    let Some(solution) = &posed.exercise.solution else {
        let text = format!("{} comes without a solution.", posed.title());
        return Ok(Value::Nothing.shown_as(Report::default().text(text)));
    };
    let sheet = &mut call.session.state.exercises;
    sheet.progress_mut(posed.number).is_tried = true;
    let mut report =
        Report::titled(format!("A solution to exercise {}", posed.number)).code(&solution.text);
    if !posed.progress.is_right {
        let advice = "It has not been run. Type it to see what it does, then `done`.";
        report = report.with(Block::Advice(advice.into()));
    }
    Ok(Value::from(Vector::text(&solution.text)).shown_as(report))
}

fn done(call: &mut Call) -> Result<Value> {
    let posed = chosen(call, "number")?;
    let mut session = call.session.clone();
    session.folder.clone_from(&posed.folder);
    let verdict = session.judge(&posed.exercise)?;
    let is_right = verdict.is_right();
    let progress = call.session.state.exercises.progress_mut(posed.number);
    progress.is_tried = true;
    progress.is_right = is_right;

    let (word, reason, cause) = match verdict {
        Verdict::Right => ("right", None, None),
        Verdict::Wrong { reason, cause } => ("not yet", Some(reason), cause),
    };
    let mut text = reason.clone().unwrap_or_else(|| way_on(call).into());
    if let Some(cause) = cause {
        text += &format!("\n(It could not be checked: {cause}.)");
    }
    let report = Report::default().with(Block::Finding {
        label: posed.title(),
        verdict: word.into(),
        ok: Some(is_right),
        text,
        statements: Vec::new(),
    });
    let fields = [
        ("exercise", Vector::number(posed.number as f64)),
        ("right", Vector::bool(is_right)),
        ("reason", Vector::text(&reason.unwrap_or_default())),
    ];
    Ok(Value::record(fields).shown_as(report))
}

fn next(call: &mut Call) -> Result<Value> {
    let present = present(call)?;
    if call.session.follows_a_notebook() {
        return Ok(Value::Nothing.shown_as(Report::default().text(way_on(call))));
    }
    let sheet = &mut call.session.state.exercises;
    let tally = Report::default().text(format!(
        "That was the last. You have {} of {} right.",
        sheet.right(),
        counted(sheet.all().len(), "exercise")
    ));
    let Some(following) = sheet.following().cloned() else {
        return Ok(Value::Nothing.shown_as(tally));
    };
    sheet.turn_to(following.number);
    if following.number > present.number {
        return Ok(following.shown(true));
    }
    Ok(Value::Nothing.shown_as(tally.then(following.report(true))))
}

/// `assert` while an answer is judged. A condition that is empty, or cannot be worked out, fails.
pub fn check(call: &mut Call) -> Result<Value> {
    let condition = call.vector_from(call.required("condition"));
    let holds = condition.and_then(|condition| {
        if condition.kind != Kind::Bool {
            refuse!(
                "assert needs true or false, but got {}",
                condition.description()
            );
        }
        Ok(!condition.is_empty() && condition.values().iter().all(|&value| value == 1.0))
    });
    if let Ok(true) = holds {
        call.mark_option_read("why");
        return Ok(Value::Nothing);
    }
    call.session.judging = Some(Judging::Failed {
        why: call.optional("why", Vector::label_of_scalar).ok().flatten(),
        is_false: holds.is_ok(),
    });
    Err(holds.err().unwrap_or_else(|| error!("a check failed")))
}
