//! The shell, without sockets. Those are tested by real clients, in `tests/jupyter`.

use super::messages::{Channel, Message, Request};
use super::shell::Shell;
use crate::context::Context;
use jupyter_protocol::UnknownMessage;
use serde_json::{Value as Json, json};
use std::sync::{Arc, mpsc};

/// Queues all the requests, and gives the kind and content of each message but `status`.
fn answers(requests: &[(&str, Json)]) -> Vec<(String, Json)> {
    let (queue, queued) = mpsc::channel();
    let (outbox, mut outgoing) = tokio::sync::mpsc::unbounded_channel();
    for (kind, content) in requests {
        let envelope = UnknownMessage {
            msg_type: (*kind).to_owned(),
            content: json!({}),
        };
        let request = Request {
            message: Arc::new(Message {
                envelope: envelope.into(),
                content: content.clone(),
            }),
            channel: Channel::Shell,
            outbox: outbox.clone(),
            context: Context::default(),
        };
        queue.send(request).unwrap();
    }
    drop(queue);
    Shell::new(queued).run();
    std::iter::from_fn(|| outgoing.try_recv().ok())
        .map(|(_, message)| (message.header.msg_type, json!(message.content)))
        .filter(|(kind, _)| kind != "status")
        .collect()
}

fn cell(code: &str) -> (&'static str, Json) {
    ("execute_request", json!({"code": code}))
}

/// What is shown under the cell.
fn outputs(code: &str) -> Vec<(String, Json)> {
    let all = answers(&[cell(code)]);
    all[1..all.len() - 1].to_vec()
}

fn kinds(messages: &[(String, Json)]) -> Vec<&str> {
    messages.iter().map(|(kind, _)| kind.as_str()).collect()
}

fn form<'a>(message: &'a (String, Json), media_type: &str) -> &'a str {
    message.1["data"][media_type].as_str().unwrap()
}

fn reply_after(code: &str, kind: &str, content: Json) -> Json {
    answers(&[cell(code), (kind, content)]).pop().unwrap().1
}

#[test]
fn only_the_last_expression_is_the_result() {
    let shown = outputs("print \"a\"\n1 + 1");
    assert_eq!(kinds(&shown), ["stream", "execute_result"]);
    assert_eq!(shown[0].1["text"], "a\n");
    assert_eq!(shown[1].1["data"], json!({"text/plain": "2"}));
    assert_eq!(kinds(&outputs("print 1")), ["stream"]);
}

#[test]
fn a_long_table_is_abridged_in_both_forms() {
    let shown = outputs("T = table(x = seq(1, 100))\nT");
    let last = shown.last().unwrap();
    assert_eq!(form(last, "text/html").matches("<td").count(), 16);
    for media_type in ["text/html", "text/plain"] {
        assert!(form(last, media_type).contains("15 of 100 rows shown."));
    }
}

#[test]
fn data_never_become_markup() {
    let shown = outputs("T = table(`<i>` = [\"<script>\"])\nT");
    let html = form(shown.last().unwrap(), "text/html");
    assert!(html.contains("&lt;script&gt;") && html.contains("&lt;i&gt;"));
    assert!(!html.contains("<script") && !html.contains("<style"));
}

#[test]
fn a_figure_is_shown_at_the_width_asked_for() {
    let shown =
        outputs("T = table(x = seq(1, 3), y = [2, 1, 3])\nplot y ~ x, data=T, width=\"5in\"");
    let figure = shown.last().unwrap();
    assert!(form(figure, "image/png").starts_with("iVBOR"));
    assert_eq!(figure.1["metadata"]["image/png"]["width"], 480);
}

#[test]
fn a_loop_adds_to_one_list_of_prose() {
    let shown = outputs("for i in seq(1, 3) {\n#' - item {i}\n}");
    let markdown = form(shown.last().unwrap(), "text/markdown");
    assert_eq!(markdown.trim(), "- item 1\n- item 2\n- item 3");
}

#[test]
fn past_many_displays_the_rest_are_text() {
    let shown = outputs("T = table(x = [7])\nfor i in seq(1, 510) { print T }");
    let streams = shown.iter().filter_map(|(_, it)| it["text"].as_str());
    let in_text = streams.collect::<String>().matches('7').count();
    let tables = shown
        .iter()
        .filter_map(|(_, it)| it["data"]["text/html"].as_str());
    let in_html = tables.filter(|html| html.contains("<table")).count();
    assert!(in_text >= 10);
    assert_eq!(in_text + in_html, 510);
}

#[test]
fn prose_and_receipts_count_towards_the_limit_on_text() {
    let long = "x".repeat(100_000);
    // With room left for one pass of the loop.
    let nearly_full = format!("use table(x = [1, 2])\nfor i in seq(1, 98) {{ print '{long}' }}");
    for body in [
        format!("#' - {long}"),
        format!("#' {long}"),
        format!("derive {long} = sqrt(-x)"),
    ] {
        let code = format!("{nearly_full}\nfor i in seq(1, 3) {{\n{body}\n}}");
        let (_, reply) = answers(&[cell(&code)]).pop().unwrap();
        assert_eq!(
            reply["evalue"],
            "this cell would show more than 10 MB of text"
        );
    }
}

#[test]
fn a_failure_keeps_what_came_before_and_aborts_queued_cells() {
    let complete = ("complete_request", json!({"code": "kep", "cursor_pos": 3}));
    let all = answers(&[cell("kept = 1\nnonesuch\nkeptnot = 2"), cell("3"), complete]);
    let expected = [
        "execute_input",
        "error",
        "execute_reply",
        "execute_reply",
        "complete_reply",
    ];
    assert_eq!(kinds(&all), expected);
    let traceback = all[1].1["traceback"].to_string();
    assert!(traceback.contains("In[1]:2:1") && traceback.contains("^^^^^^^^"));
    assert_eq!(all[3].1["status"], "aborted");
    assert_eq!(all[4].1["matches"], json!(["kept"]));
}

#[test]
fn a_silent_cell_shows_nothing_and_takes_no_number() {
    let asked = json!({
        "code": "x = 2\nx", "silent": true, "user_expressions": {"a": "x + 1", "b": "y"},
    });
    let all = answers(&[("execute_request", asked)]);
    assert_eq!(kinds(&all), ["execute_reply"]);
    let reply = &all[0].1;
    assert_eq!(reply["execution_count"], 0);
    assert_eq!(reply["user_expressions"]["a"]["data"]["text/plain"], "3");
    assert_eq!(reply["user_expressions"]["b"]["status"], "error");
}

#[test]
fn completion_counts_code_points_and_knows_the_statement() {
    let complete = |code: &str, cursor: usize| {
        let asked = json!({"code": code, "cursor_pos": cursor});
        reply_after("größe = 1", "complete_request", asked)
    };
    let reply = complete("\"😀\"; grö + 1", 8);
    assert_eq!(reply["matches"], json!(["größe"]));
    assert_eq!([&reply["cursor_start"], &reply["cursor_end"]], [5, 8]);
    let after_prose = complete("#' Data:\r\nload cred", 99);
    assert_eq!(after_prose["matches"], json!(["credit"]));
    let continued = complete("ols y ~ x, # why\n  clus", 99);
    assert_eq!(continued["matches"], json!(["cluster="]));
}

#[test]
fn inspection_finds_variables_commands_and_the_call_around() {
    for (code, cursor, expected) in [
        ("1 + n", 5, "n: "),
        ("vif", 1, "inflates"),
        ("vif(unknown, ", 13, "inflates"),
    ] {
        let asked = json!({"code": code, "cursor_pos": cursor});
        let reply = reply_after("n = 12", "inspect_request", asked);
        let text = reply["data"]["text/plain"].as_str().unwrap();
        assert!(text.contains(expected), "{text}");
    }
    let asked = json!({"code": "unknown", "cursor_pos": 2});
    assert_eq!(reply_after("", "inspect_request", asked)["found"], false);
}

#[test]
fn history_is_searched_and_cut() {
    let numbers = |asked: Json| {
        let cells = ["[1]", "2", "[1]", "[3]"].map(cell);
        let requests = [&cells[..], &[("history_request", asked)]].concat();
        let reply = answers(&requests).pop().unwrap().1;
        let entries = reply["history"].as_array().unwrap().iter();
        entries.map(|entry| entry[1].clone()).collect::<Vec<_>>()
    };
    assert_eq!(numbers(json!({"hist_access_type": "tail", "n": 2})), [3, 4]);
    assert_eq!(
        numbers(json!({"hist_access_type": "range", "start": 2, "stop": 4})),
        [2, 3]
    );
    let search = json!({"hist_access_type": "search", "pattern": "[**", "unique": true});
    assert_eq!(numbers(search), [3, 4]);
}
