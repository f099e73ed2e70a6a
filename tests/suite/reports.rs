//! `rgs report`: prose, mathematics, images, tables, exercises and errors, in both formats.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use pulldown_cmark::{Event, Options, Parser, Tag};

const SALES: &str = "y,x,g\n1,1,a\n3,2,a\n4,4,b\n9,5,b\n";
/// One transparent pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0;";

fn desk() -> Desk {
    let desk = Desk::after("");
    desk.write("sales.csv", SALES);
    desk
}

fn report(desk: &Desk, script: &str, options: &[&str]) -> Finished {
    desk.write("r.rgs", script);
    finish(
        binary(desk.folder())
            .args(["report", "r.rgs"])
            .args(options),
    )
}

/// The page as `name`, without its head.
fn page(desk: &Desk, script: &str, name: &str, options: &[&str]) -> String {
    let done = report(desk, script, &[&["-o", name], options].concat());
    assert_eq!(done.status, Some(0), "{}", done.err);
    let text = desk.read(name);
    text.rsplit("</head>").next().unwrap().to_owned()
}

fn html(script: &str) -> String {
    page(&desk(), script, "r.html", &[])
}

fn markdown(script: &str) -> String {
    page(&desk(), script, "r.md", &[])
}

fn failure(desk: &Desk, script: &str) -> String {
    let done = report(desk, script, &[]);
    assert_eq!(done.status, Some(1), "{script}");
    done.err
}

fn assert_in_order(mut text: &str, parts: &[&str]) {
    for part in parts {
        assert_mentions(text, &[part]);
        text = text.split_once(part).unwrap().1;
    }
}

#[test]
fn prose_in_blocks_comes_in_order_with_their_results() {
    let desk = desk();
    desk.write("part.rgs", "#' From the part.\n7007\n");
    let script = "function twice(v) {\n#' Doubling {v}.\n2 * v\n#' Doubled.\n}\n\
                  for k in [1001, 2002] {\n#' Round {k}.\ntwice(k * 2)\n\
                  if k > 2000 {\n#' Late.\n} else {\n#' Early.\n}\n}\n\
                  source \"part.rgs\"";
    for name in ["r.html", "r.md"] {
        let text = page(&desk, script, name, &[]);
        let rounds = [
            [
                "Round 1001.",
                "Doubling 2002.",
                "Doubled.",
                "4004",
                "Early.",
            ],
            ["Round 2002.", "Doubling 4004.", "Doubled.", "8008", "Late."],
        ];
        assert_in_order(&text, rounds.as_flattened());
        assert_in_order(&text, &["Late.", "From the part.", "7007"]);
        assert_eq!(text.matches("Early.").count(), 1);
    }
}

#[test]
fn a_function_with_prose_still_serves_in_a_formula() {
    let script = "function sq(v) {\n#' The square.\nv^2\n}\nload credit; ols(Balance ~ sq(Age)).n";
    assert_eq!(desk().number(script), 400.0);
}

#[test]
fn a_loop_adds_rows_to_a_table_and_items_to_a_list() {
    let text = markdown(
        "#' | k | half |\n#' |---|--:|\nfor k in seq(1, 3) {\nh = k / 2\n#' | {k} | {h} |\n}\n\
         for k in seq(1, 2) {\n#' 1. item {k}\n}",
    );
    assert_mentions(
        &text,
        &[
            "| --- | ---: |\n| 1 | 0.5 |\n| 2 | 1 |\n| 3 | 1.5 |\n",
            "1. item 1\n2. item 2\n",
        ],
    );
}

#[test]
fn mathematics_keeps_its_braces_and_money_its_values() {
    let script = "load \"sales.csv\"; n = 4; price = 12.5\n\
                  #' $\\hat{y} = \\frac {n} {x}$ with $n = {n}$ costs ${price}, not $5 and $10.\n\
                  #' $$\n#' a < b\n#' $$\n\
                  #' ``{y} and `$x$` `` stay, as does \\{y}.";
    assert_mentions(
        &html(script),
        &[
            "<mover accent=\"true\"><mi>y</mi>",
            "<mfrac><mi>n</mi><mi>x</mi></mfrac>",
            "<mo>=</mo><mn>4</mn>",
            "costs $12.50, not $5 and $10.",
            "<math display=\"block\"><mi>a</mi><mo>&lt;</mo>",
            "<code>{y} and `$x$` </code> stay, as does {y}.",
        ],
    );
    assert_mentions(
        &markdown(script),
        &[
            r"$\hat{y} = \frac {n} {x}$ with $n = 4$ costs \$12.50",
            "$$a < b$$",
        ],
    );
}

#[test]
fn mathematics_survives_a_cell_and_a_value_its_emphasis() {
    let text = markdown("k = 3\n#' _{k}_ of x_{k}\n#'\n#' | a |\n#' |---|\n#' | $|x|$ |");
    assert_mentions(&text, &[r"*3* of x\_{k}", r"| $\vert{}x\vert{}$ |"]);
}

#[test]
fn quoted_values_are_written_for_reading() {
    let text = html(
        "#' {1999}; {1234567.891}; {2/3}; {round(2/3, 6)}; {round(0.5, 2)}; {-1.5e-9}; \
         {[\"a\", \"b\", \"c\"]}; {text(90210)}.",
    );
    let expected = "1999; 1,234,568; 0.6667; 0.666667; 0.50; −1.5 × 10⁻⁹; a, b and c; 90210.";
    assert_mentions(&text.replace('\u{a0}', " "), &[expected]);
}

#[test]
fn a_loop_is_listed_whole_above_the_table_that_it_fills() {
    let text = markdown(
        "#' Halves:\n#'\n#' | k | half |\n#' |---|--:|\nfor k in [2, 4] {\nh = k / 2\n\
         #' | {k} | {h} |\n}",
    );
    let table = "| k | half |\n| --- | ---: |\n| 2 | 1 |\n| 4 | 2 |";
    assert_in_order(&text, &["Halves:", "for k", "#' | {k} | {h} |", table]);
}

#[test]
fn r_markdowns_habits_are_read() {
    let script = "#' ---\n#' title: \"Pay in {2000 + 8}\"\n#' author: Ann\n#' ---\n\
                  #' So \\(x^2\\) and \\[a = b\\] but \\[1\\],[^n] ~~gone~~, ~kept~.\n#'\n\
                  #' [^n]: A note.";
    let parts = [
        "<h1>Pay in 2008</h1>",
        "<p>Ann</p>",
        "<msup>",
        "<math display=\"block\">",
        "but [1],<sup>n</sup> <del>gone</del>, ~kept~.",
        "<sup>n</sup>",
        "A note.",
    ];
    assert_in_order(&html(script), &parts);
    let parts = ["# Pay in 2008", "$x^2$", "[^n] ~~gone~~", "[^n]: A note."];
    assert_in_order(&markdown(script), &parts);
    let error = failure(&desk(), "#' ---\n#' title: A\n#' output: pdf\n#' ---");
    assert_mentions(&error, &["r.rgs:3:4", "a header holds only"]);
}

#[test]
fn wide_accents_and_tags_are_set() {
    let desk = desk();
    let script = r"#' $$\widehat{\text{pay}} = \widetilde{xy} \tag{1a}$$";
    let text = page(&desk, script, "r.html", &[]);
    assert_in_order(&text, &["pay", "<mo stretchy=\"true\">", "<mover", "(1a)"]);
    assert_mentions(&desk.read("r.html"), &["mo[stretchy=true] { outline"]);
    assert_omits(&failure(&desk, r"#' $\nosuch$"), &["dollar"]);
}

#[test]
fn a_figure_has_words_and_a_saved_one_appears_where_it_is_named() {
    let text = markdown(
        "load \"sales.csv\"\npanels plot(y ~ x), plot(x ~ y)\n\
         plot y ~ x, file=\"a.svg\"\n#' ![Saved](a.svg)",
    );
    assert_eq!(text.matches("](data:image").count(), 2);
    assert_omits(&text, &["![]"]);
}

#[test]
fn faults_in_prose_are_errors_with_their_places() {
    let desk = desk();
    desk.write("notes.png", "not a picture");
    for (line, words) in [
        (r"So $a + \nosuch$.", &["r.rgs:3:12", "nosuch"][..]),
        ("$$\n#' a + b", &["r.rgs:3:4", "never closed"]),
        ("$R^2 = {m.r22}$", &["r.rgs:3:11", "r22"]),
        ("It is {y}.", &["r.rgs:3:10", "whole column", "mean(y)"]),
        ("It is {seq(1, 99)}.", &["99 values"]),
        ("It is {m.coef}.", &["cannot quote a table"]),
        ("See ![it](gone.png).", &["r.rgs:3:8", "no image file"]),
        ("![it](notes.png)", &["not an image"]),
        ("![it](sales.csv)", &["not an image"]),
        ("![it](https://example.invalid/a.png)", &["local file"]),
    ] {
        let script = format!("load \"sales.csv\"; m = y ~ x\n#' Before.\n#' {line}");
        assert_mentions(&failure(&desk, &script), words);
        assert_in_order(&desk.read("r.html"), &["<p>Before.", "stopped here"]);
    }
}

#[test]
fn images_are_embedded_from_beside_their_script() {
    let desk = desk();
    std::fs::create_dir(desk.path("part")).unwrap();
    desk.write("part/dot_1.gif", GIF);
    desk.write("part/p.rgs", "k = 1\n#' ![A *dot*, {k}](dot_{k}.gif)");
    let script = "source \"part/p.rgs\"";
    let address = "data:image/gif;base64,R0lGODlhAQABAAAAADs=";
    let image = format!("<img src=\"{address}\" alt=\"A dot, 1\"");
    assert_mentions(&page(&desk, script, "r.html", &[]), &[&image]);
    let image = format!("![A dot, 1]({address})");
    assert_mentions(&page(&desk, script, "r.md", &[]), &[&image]);
}

const MARKUP: [&str; 9] = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    "[a](&#74;avaScript:alert(1)) [b](data:text/html,x)",
    "<javascript:alert(1)>",
    "`<script>`{=html}",
    r"$\text{<script>} [a](javascript:b)$",
    "[r]: javascript:alert(1)",
    "```",
];

#[test]
fn no_html_or_script_link_passes_from_prose_data_names_or_titles() {
    let desk = desk();
    let mut script = String::new();
    for text in MARKUP {
        script += &format!(
            "#' [r]\n#'\n#' {text}\nv = {text:?}\n#' {{v}} *{{v}}*\nt = table(a=[v, v], y=[1, 2])\n\
             t\nv\nplot y ~ a, data=t, title=v\n"
        );
    }
    desk.write("named.csv", "y,<script>\n1,1\n3,2\n4,4\n");
    script += "load \"named.csv\"; y ~ .";
    let text = page(&desk, &script, "r.md", &[]);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        let is_live = match &event {
            Event::Start(Tag::Image { dest_url, .. }) => !dest_url.starts_with("data:image/"),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => true,
            _ => false,
        };
        assert!(!is_live, "{event:?}");
    }
    let text = page(&desk, &script, "r.html", &[]);
    assert_omits(&text, &["<script", "<img", "<a "]);
}

#[test]
fn a_value_is_never_markup() {
    let script = "v = \"# *a* $b$ [c](https://d.example) `e` {f}\"\n#' {v}\n#'\n\
                  #' Mine: [this](https://example.org/?a=1&b=2), **bold**.";
    assert_mentions(
        &html(script),
        &[
            "<p># *a* $b$ [c](https://d.example) `e` {f}</p>",
            "<a href=\"https://example.org/?a=1&amp;b=2\">this</a>, <strong>bold</strong>",
        ],
    );
    assert_mentions(
        &markdown(script),
        &[
            r"\# \*a\* \$b\$ \[c\](https\://d.example) \`e\` {f}",
            "[this](https://example.org/?a=1&amp;b=2), **bold**.",
        ],
    );
}

#[test]
fn tables_are_whole_up_to_a_stated_limit() {
    let whole = html("table(k=seq(1, 1000))");
    assert_eq!(whole.matches("<td").count(), 1000);
    assert_omits(&whole, &["left out"]);
    let cut = markdown("table(k=seq(1, 1001))");
    assert_mentions(&cut, &["| 1000 |", "first 1,000 of 1,001 rows"]);
    assert_omits(&cut, &["| 1001 |"]);
}

#[test]
fn a_wide_table_is_set_in_parts_that_repeat_its_first_column() {
    let columns: Vec<String> = (1..=30).map(|k| format!("column_{k}={k}")).collect();
    let text = html(&format!("table(name=\"only\", {})", columns.join(", ")));
    let parts = text.matches("<table").count();
    assert!(parts > 1);
    assert_eq!(text.matches("<td>only</td>").count(), parts);
    assert_eq!(text.matches("<td").count(), 30 + parts);
}

#[test]
fn without_code_only_cautions_are_left_of_the_receipts() {
    let desk = desk();
    desk.write("gaps.csv", "y;x\n1;1\n3;\n4;4\n");
    let script = "load \"gaps.csv\"\nfilter x > 0\nderive z = 2 * x\nsave \"out.csv\"";
    let receipts = [
        "loaded",
        "separated",
        "missing: ",
        "kept 2",
        "saved",
        "filter",
    ];
    assert_mentions(&page(&desk, script, "r.html", &[]), &receipts);
    let bare = page(&desk, script, "r.html", &["--no-code"]);
    assert_omits(&bare, &receipts);
    assert_mentions(&bare, &["dropped 1 row where the condition is missing"]);
    let script = "load \"gone.csv\", fallback=\"credit\"";
    let bare = page(&desk, script, "r.html", &["--no-code"]);
    assert_mentions(&bare, &["Note on credit: this stands in"]);
}

#[test]
fn an_error_ends_the_page_in_its_place() {
    let desk = desk();
    let script = "#' Start.\nfor k in [1001, 0] {\nk\nassert k > 0, \"<b>low\"\n}\n#' Never.";
    for (name, message) in [("r.html", "&lt;b&gt;low"), ("r.md", "<b>low")] {
        let done = report(&desk, script, &["-o", name, "--no-code"]);
        assert_eq!(done.status, Some(1));
        assert_mentions(&done.err, &["wrote", "r.rgs:4"]);
        let text = desk.read(name);
        assert_in_order(
            &text,
            &["Start.", "1001", "stopped here", message, "Made by"],
        );
        assert_omits(&text, &["Never."]);
    }
}

#[test]
fn a_script_that_cannot_start_leaves_the_earlier_page() {
    let desk = desk();
    failure(&desk, "1 +* 2");
    assert_mentions(&desk.read("r.html"), &["stopped here", "r.rgs:1"]);
    page(&desk, "#' Good.", "r.html", &[]);
    assert_mentions(&failure(&desk, "1 +* 2"), &["left r.html as it was"]);
    let done = finish(binary(desk.folder()).args(["report", "gone.rgs", "-o", "r.html"]));
    assert_eq!(done.status, Some(1));
    assert_mentions(&desk.read("r.html"), &["Good."]);
}

#[test]
fn a_sheet_gives_no_answer_away_unless_asked() {
    let desk = desk();
    let script = "exercise \"Call $2^5$ `p`.\" {\nhint \"Use a caret.\"\nsolution { p = 2^5 }\n\
                  assert p == 32, \"not that\"\n}";
    let checks = ["assert", "== 32", "not that"];
    for name in ["r.html", "r.md"] {
        let sheet = page(&desk, script, name, &[]);
        assert_mentions(&sheet, &["Exercise 1", "Call "]);
        assert_omits(&sheet, &[&checks[..], &["p = 2^5", "done"]].concat());
        assert_eq!(sheet.contains("<details><summary>Hint"), name == "r.html");
        let key = page(&desk, script, name, &["--solutions"]);
        assert_in_order(&key, &["Call ", "Use a caret.", "p = 2^5"]);
        assert_omits(&key, &checks);
    }
}

#[test]
fn a_report_is_one_page_with_values_tables_and_figures() {
    let desk = Desk::after("");
    desk.write("t.csv", "y,<script>\n1,1\n3,2\n4,4\n");
    desk.write(
        "r.rgs",
        "#' # Sales <b>now</b>\n\
         load \"t.csv\"\n\
         seed 9\n\
         m = y ~ .\n\
         #' R² is {m.r2} for {m.terms}; `{code}` stays.\n\
         m\n\
         plot y ~ .\n",
    );
    for arguments in [
        &["report", "r.rgs"][..],
        &["report", "r.rgs", "-o", "r.md", "--no-code"],
    ] {
        assert_eq!(
            finish(binary(desk.folder()).args(arguments)).status,
            Some(0)
        );
    }
    let page = desk.read("r.html");
    // From sha256sum.
    let checksum = "dbc878f1c9f26127a36d0e278ce04ea97e3f97a817096b33a08c6f248c78e8b8";
    assert_mentions(
        &page,
        &[
            "R² is 0.8622 for &lt;script&gt;; <code>{code}</code>",
            "<table>",
            "<svg",
            "m = y ~ .",
            "seed 9",
            checksum,
        ],
    );
    assert_omits(&page, &["<script", "<b>", "src="]);
    let markdown = desk.read("r.md");
    assert_mentions(&markdown, &["data:image/svg+xml", "| Intercept |"]);
    assert_omits(&markdown, &["m = y"]);
}
