//! Where the table is: under titles and header lines, and above notes, working and other tables.

use crate::support::{Desk, assert_mentions};

/// The file gives this table, and its receipt says these things.
#[track_caller]
fn assert_reads(text: &str, table: &str, receipt: &[&str]) {
    let mut desk = Desk::after("");
    desk.write("file", text);
    let said = desk.words("t = load \"file\"");
    assert_eq!(desk.json("t"), table, "{text}");
    assert_mentions(&said, receipt);
}

/// The file is refused, and the statements that are offered give these tables.
#[track_caller]
fn assert_offers(text: &str, tables: &[&str]) {
    let mut desk = Desk::after("");
    desk.write("file", text);
    let error = desk.attempt("load \"file\"").expect_err(text);
    let hint = error.hint.unwrap_or_default();
    let statements = hint.lines().filter(|line| line.starts_with("  "));
    let offered: Vec<String> = statements
        .map(|statement| desk.json(&format!("t = {statement}; t")))
        .collect();
    assert_eq!(offered, tables, "{hint}");
}

const TOWNS: &str = r#"{"town":["A","B","C"],"x":[1,2,4],"y":[5,7,6]}"#;
const TOWN_ROWS: &str = "A,1,5\nB,2,7\nC,4,6\n";

#[test]
fn titles_are_passed_over() {
    for title in [
        "Towns\n",
        "Towns,,\n",
        "Origin,Made up\nUpdated,2024-05-06\n\n",
        "Origin,Made up,\nUpdated,2024-05-06,\n,,\n",
        "Station,12\nLatitude,52.1\nLongitude,5.18\nHeight,2\nYears,30\n\n",
        "Source:,the registry,made up\n",
        "One,title,line\nand,another,one\n\n",
        &"# a remark\n".repeat(40),
    ] {
        let text = format!("{title}town,x,y\n{TOWN_ROWS}");
        assert_reads(&text, TOWNS, &["above the table"]);
    }
    assert_reads(
        "putting on a club day\nfeet, tries, holed\nx n y\n2 10 9\n3 8 6\n4 6 4\n",
        r#"{"x":[2,3,4],"n":[10,8,6],"y":[9,6,4]}"#,
        &["2 lines above"],
    );
}

#[test]
fn years_and_doses_are_a_header_whatever_lies_under_them() {
    for title in ["", "Rents\n", "Origin,Made up,\nUpdated,2024-05-06,\n,,\n"] {
        assert_reads(
            &format!("{title}land,2020,2021\nA,1900,2050\nB,2100,1850\n"),
            r#"{"land":["A","B"],"2020":[1900,2100],"2021":[2050,1850]}"#,
            &[],
        );
    }
    assert_reads(
        "rat,0,0.5,1
A,1,3,4
B,3,4,8
",
        r#"{"rat":["A","B"],"0":[1,3],"0.5":[3,4],"1":[4,8]}"#,
        &[],
    );
    assert_offers(
        ",10,20
A,1,2
B,3,4
",
        &[
            r#"{"V1":["A","B"],"10":[1,3],"20":[2,4]}"#,
            r#"{"V1":[null,"A","B"],"V2":[10,1,3],"V3":[20,2,4]}"#,
        ],
    );
}

#[test]
fn lines_under_the_header_are_not_data() {
    for lines in [
        ",2021,2021\n",
        ",2021,2020\n,%,-\n",
        "Year,2019,2020\n",
        ",ABC,ABC\n",
        ",kg,km/h\n",
        "Unit,(m),[s]\n",
        "Where do you live?,How many?,How far?\n\"{\"\"ImportId\"\":\"\"1\"\"}\",\"{\"\"ImportId\"\":\"\"2\"\"}\",\"{\"\"ImportId\"\":\"\"3\"\"}\"\n",
    ] {
        let text = format!("town,x,y\n{lines}{TOWN_ROWS}");
        assert_reads(&text, TOWNS, &["part of the header"]);
    }
}

#[test]
fn a_first_row_that_is_only_odd_stays() {
    for (first_row, x) in [
        ("Z,<0.5,<0.5", "\"<0.5\""),
        ("Z,-,-", "null"),
        ("Z,(D),(D)\nY,(D),1", "\"(D)\""),
        ("Z,2000,2000\nY,1500,900", "2000"),
        ("M,-,-", "null"),
        (",missing,missing", "\"missing\""),
        ("Men,,", "null"),
        (",3,3", "3"),
    ] {
        let mut desk = Desk::after("");
        desk.write("file", format!("town,x,y\n{first_row}\n{TOWN_ROWS}"));
        assert_eq!(desk.json("load \"file\"; x[1]"), x, "{first_row}");
    }
}

#[test]
fn two_lines_of_a_header_make_one_name() {
    let table = r#"{"id":[1,2],"In Week":[5,6],"In Sat":[3,4],"Out Week":[9,8],"Out Sat":[2,1]}"#;
    for header in [
        ",In,In,Out,Out\nid,Week,Sat,Week,Sat\n",
        ",In,,Out,\nid,Week,Sat,Week,Sat\n",
        "id,In,,Out,\n,Week,Sat,Week,Sat\n",
        "Way,In,In,Out,Out\nDay,Week,Sat,Week,Sat\nid,,,,\n",
    ] {
        let text = format!("{header}1,5,3,9,2\n2,6,4,8,1\n");
        assert_reads(&text, table, &["joined from lines 1 and 2"]);
    }
    assert_reads(
        ",GDP,GDP,People,People\nland,2020,2021,2020,2021\nA,1,2,3,4\nB,5,6,7,9\n",
        r#"{"land":["A","B"],"GDP 2020":[1,5],"GDP 2021":[2,6],"People 2020":[3,7],"People 2021":[4,9]}"#,
        &[],
    );
}

#[test]
fn a_doubtful_header_offers_each_reading() {
    assert_offers(
        &format!("Ort,Anzahl,Weite\ntown,x,y\n{TOWN_ROWS}"),
        &[
            r#"{"Ort":["A","B","C"],"Anzahl":[1,2,4],"Weite":[5,7,6]}"#,
            TOWNS,
            r#"{"Ort":["town","A","B","C"],"Anzahl":["x","1","2","4"],"Weite":["y","5","7","6"]}"#,
        ],
    );
    assert_offers(
        &format!("Title\ntown,x,y\nZ,2021,2021\n{TOWN_ROWS}"),
        &[
            TOWNS,
            r#"{"Z":["A","B","C"],"2021":[1,2,4],"2021_2":[5,7,6]}"#,
            r#"{"town":["Z","A","B","C"],"x":[2021,1,2,4],"y":[2021,5,7,6]}"#,
        ],
    );
}

#[test]
fn what_is_below_the_table_is_named_and_left_out() {
    for (below, receipt) in [
        ("\nSource: made up\n", "footer of 1 line from line 6"),
        ("Source: made up,,\n", "footer of 1 line from line 5"),
        (",,\nMean,2.33,6\nSD,1.53,1\n", "footer of 2 lines"),
        (",,\n,2020,2021\n,25,27\n", "second table, from line 6"),
        ("\nLater\ntown,x,y\nD,9,9\nE,8,8\n", "skip=6"),
        ("\nyear,rain\n2020,5\n2021,6\n2022,7\n2023,8\n", "skip=5"),
        ("\nland,a,b\nD,9,9\n", "second table"),
        ("\ntown,2021,2022\nA,10,20\n", "second table"),
        ("_____\n© made up\nAs of today\n", "footer of 2 lines"),
        ("Total,7,18\nSource: made up\n", "\"Total\""),
    ] {
        assert_reads(&format!("town,x,y\n{TOWN_ROWS}{below}"), TOWNS, &[receipt]);
    }
}

#[test]
fn a_doubtful_end_offers_each_reading() {
    assert_offers(
        &format!("town,x,y\n{TOWN_ROWS}\n,9,8\n"),
        &[
            TOWNS,
            r#"{"town":["A","B","C",null],"x":[1,2,4,9],"y":[5,7,6,8]}"#,
        ],
    );
    assert_offers(
        &format!("town,x,y\n{TOWN_ROWS}\ntown,x,y\nD,9,8\n"),
        &[
            TOWNS,
            r#"{"town":["A","B","C","D"],"x":[1,2,4,9],"y":[5,7,6,8]}"#,
        ],
    );
    assert_offers(
        &format!("a,b,c\nZ,0,0\n\ntown,x,y\n{TOWN_ROWS}"),
        &[r#"{"a":["Z"],"b":[0],"c":[0]}"#, TOWNS],
    );
}

#[test]
fn working_under_an_empty_line_is_never_taken_for_rows() {
    let mut desk = Desk::after("");
    for working in [
        "Z,7,18",
        "Z,2.33,6",
        "Sxy,11,\nSxx,5,",
        "SD,1.5,1",
        "D,,\nE,,\nF,,",
    ] {
        desk.write("file", format!("town,x,y\n{TOWN_ROWS}\n{working}\n"));
        assert_mentions(
            &desk.refusal("load \"file\""),
            &["line 6", "rows=3", "rows=all"],
        );
        let rows = 3 + working.lines().count();
        assert_eq!(desk.number("load \"file\", rows=all; nrow()"), rows as f64);
    }
}

#[test]
fn statistics_that_touch_the_table_stay_and_are_named() {
    let mut desk = Desk::after("");
    for last_rows in ["Total,7,18\nMean,2.33,6", ",7,18"] {
        desk.write("file", format!("town,x,y\n{TOWN_ROWS}{last_rows}\n"));
        assert_mentions(&desk.words("load \"file\""), &["kept", "rows=3"]);
    }
}

#[test]
fn signs_and_separators_lose_no_row_and_move_no_column() {
    assert_reads(
        "a,b\n+,-\n+++,+++\n",
        r#"{"a":["+","+++"],"b":["-","+++"]}"#,
        &[],
    );
    assert_reads(
        "a,b\n1,5,\n2,6,x\n3,7,\n",
        r#"{"a":[1,2,3],"b":[5,6,7],"V3":[null,"x",null]}"#,
        &[],
    );
    assert_reads(
        "# Made up\n# x y\n1 5\n2 6\n3 8\n",
        r#"{"x":[1,2,3],"y":[5,6,8]}"#,
        &[],
    );
    assert_reads(
        "Model,DS1\nRate,1000\nPoints,3\nx,y\n1,5\n2,6\n3,8\n4,9\n5,7\n",
        r#"{"x":[1,2,3,4,5],"y":[5,6,8,9,7]}"#,
        &["3 lines above"],
    );
}

#[test]
fn rows_go_on_after_empty_lines_and_a_repeated_header() {
    assert_reads(
        "town,x,y\n\nA,1,5\n\n,,\nB,2,7\nC,4,6\n",
        TOWNS,
        &["3 empty rows"],
    );
    assert_reads(
        "town,x,y\nA,1,5\ntown,x,y\nB,2,7\nC,4,6\n",
        TOWNS,
        &["1 repeat of the header"],
    );
    assert_reads(
        "land,2020,2021\nA,1,5\nland,2020,2021\nB,2,7\nC,4,6\n",
        r#"{"land":["A","B","C"],"2020":[1,2,4],"2021":[5,7,6]}"#,
        &["repeat"],
    );
}

#[test]
fn a_last_row_is_a_total_only_if_it_sums_the_others() {
    let mut desk = Desk::after("");
    for (rows, kept) in [
        ("Oak,120,61,0\nElm,340,72,0\nAll Saints,150,70,0", 3.0),
        ("Oak,120,61,1\nElm,340,72,1\nAll Saints,150,70,2", 3.0),
        ("Oak,120,61,1\nElm,340,72,1\nTotal Recall,150,70,2", 3.0),
        ("Oak,120,61,0\nElm,340,72,0\nTotal,150,70,0", 3.0),
        ("Oak,120,61,0\nElm,340,72,0\nAll schools,460,69,0", 2.0),
        ("Oak,1,61,0\nElm,3,72,0\nGrand total,4,69,0", 2.0),
    ] {
        desk.write("file", format!("school,pupils,score,closed\n{rows}\n"));
        assert_eq!(desk.number("load \"file\"; nrow()"), kept, "{rows}");
        assert_eq!(desk.number("load \"file\", rows=all; nrow()"), 3.0);
    }
}

#[test]
fn an_unnamed_column_goes_only_if_it_is_row_numbers() {
    let mut desk = Desk::after("");
    let filtered = (1..40).filter(|row| row % 3 > 0).collect();
    for (first_column, width) in [
        (vec![1, 2, 3], 1.0),
        (vec![2, 0, 1], 1.0),
        (filtered, 1.0),
        (vec![10, 25, 17], 2.0),
        (vec![1, 2, 5, 10], 2.0),
        ((0..30).map(|step| 2 * step).collect(), 2.0),
        ((18..80).collect(), 2.0),
    ] {
        let rows: String = first_column
            .iter()
            .map(|it| format!("{it},0.5\n"))
            .collect();
        desk.write("file", format!(",a\n{rows}"));
        assert_eq!(
            desk.number("load \"file\"; ncol()"),
            width,
            "{first_column:?}"
        );
    }
}

#[test]
fn no_way_of_quoting_loses_a_row() {
    let table = r#"{"x":[1,2,3],"item":["5\" pipe","C:\\dir, \"a\"","3\""]}"#;
    for text in [
        r#""x" "item"|1 "5\" pipe"|2 "C:\dir, \"a\""|3 "3\""|"#,
        r#"x,item|1,"5\" pipe"|2,"C:\dir, \"a\""|3,"3\""|"#,
        r#"x,item|1,5" pipe|2, "C:\dir, ""a""" |3,"3"""|"#,
        r#"x;item|1;5" pipe|2;C:\dir, "a"|3;3"|"#,
    ] {
        assert_reads(&text.replace('|', "\n"), table, &[]);
    }
    assert_reads(
        "x,path\n1,\"C:\\a\\\"\n2,\"D:\\\"\n",
        r#"{"x":[1,2],"path":["C:\\a\\","D:\\"]}"#,
        &[],
    );
    assert_offers(
        "x,g,y\n1,a,5\n2,\",6\n3,\",7\n",
        &[
            r#"{"x":[1,2],"g":["a",",6\n3,"],"y":[5,7]}"#,
            r#"{"x":[1,2,3],"g":["a","\"","\""],"y":[5,6,7]}"#,
        ],
    );
}

#[test]
fn a_file_cut_inside_a_quote_is_refused() {
    let mut desk = Desk::after("");
    for last in ["\"3\",\"34", "\"3\",\"", "\"3\",\"a\"\"", "\"3\",\"a\nb\n"] {
        desk.write("file", format!("\"x\",\"y\"\n\"1\",\"10\"\n{last}"));
        assert_mentions(
            &desk.refusal("load \"file\""),
            &["quote on line 3", "cut short"],
        );
    }
}

#[test]
fn what_comes_late_in_a_long_file_is_read_as_it_would_be_early() {
    let mut desk = Desk::after("");
    let body = "x^2,10001,1.5\n".repeat(400_000);
    for (last_rows, question, answer) in [
        ("x,02134,2\nx,10001,2\n", "zip[400001]", "\"02134\""),
        (
            "x,9007199254740993,2\nx,1,2\n",
            "text(zip[400001])",
            "\"9007199254740993\"",
        ),
        ("\"5\\\" pipe\",1,2\nx,1,2\n", "g[400001]", "\"5\\\" pipe\""),
        ("g,zip,y\nx,1,2\n", "nrow()", "400001"),
        ("\nLater\na,b\n1,2\n", "nrow()", "400000"),
    ] {
        desk.write("file", format!("g,zip,y\n{body}{last_rows}"));
        assert_eq!(desk.json(&format!("load \"file\"; {question}")), answer);
    }
}

#[test]
fn central_european_and_turkish_text_is_not_taken_for_western() {
    let mut desk = Desk::after("");
    for (encoding, towns) in [
        (
            encoding_rs::WINDOWS_1250,
            ["Łódź", "Kraków", "Gdańsk", "Poznań", "Wrocław"],
        ),
        (
            encoding_rs::WINDOWS_1254,
            ["İstanbul", "Muğla", "Eskişehir", "Diyarbakır", "Çankırı"],
        ),
    ] {
        let rows: String = towns.iter().map(|town| format!("{town},1\n")).collect();
        desk.write("file", encoding.encode(&format!("town,y\n{rows}")).0);
        assert_eq!(desk.strings("load \"file\"; town"), towns);
    }
}
