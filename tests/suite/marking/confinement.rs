//! What a hand-in can reach.

use super::{Class, KEY, marks};
use crate::support::{assert_mentions, assert_omits, files_under, finish};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::channel;

const DATA: &str = "one,two\n1,2\n";

/// A hand-in that passes the first exercise if it can load this.
fn loading(source: &str) -> String {
    format!("t = load {source:?}\na = t.one[1]")
}

#[test]
fn nothing_is_written_but_by_the_key() {
    let class = Class::with_key(&format!("save table(x=[1]), \"keys.csv\"{KEY}"));
    class.write("old.csv", DATA);
    let hand_in = r#"load credit
        save "new.csv"; save "old.csv"; save "keys.csv"; save "new.xlsx"
        save ols(Balance ~ Age), "m.rgsm"
        plot Age, file="new.svg"
        history "key.rgs"
        a = 1"#;
    let remarks = class.expect(&["--allow", "old.csv"], &[(hand_in, "10")]);
    assert_mentions(&remarks, &["may not write files", "and 2 more errors"]);
    assert_eq!(files_under(class.folder.path()).len(), 4);
    let read = |name| std::fs::read_to_string(class.path(name)).unwrap();
    assert_eq!(read("old.csv"), DATA);
    assert_eq!(read("keys.csv"), "x\n1\n");
}

#[test]
fn only_what_the_key_loads_is_read() {
    let class = Class::with_key(&format!(
        "source \"setup.txt\"\nload \"data/given.csv\"{KEY}"
    ));
    class.write("data/given.csv", DATA);
    class.write("data/unspoken.csv", "one,two\n1,2\n1,2\n");
    class.write("private/unspoken.csv", DATA);
    class.write("setup.txt", "z = 1");
    let absolute = class.path("data/unspoken.csv");
    let alone = |source| format!("t = load {source:?}\na = length(t.one)");
    let remarks = class.expect(
        &[],
        &[
            (&loading("data/given.csv"), "10"),
            (&loading("C:/Users/ann/given.csv"), "10"),
            (&alone("data"), "10"),
            (&alone("**/*.csv"), "10"),
            (&loading("data/../data/unspoken.csv"), "00"),
            (&loading(absolute.to_str().unwrap()), "00"),
            (&loading("private"), "00"),
            (&loading("private/*"), "00"),
            (&loading("-"), "00"),
            ("source \"1.rgs\"\nsource \"setup.txt\"\na = z", "00"),
            ("source \"key.rgs\"\nload \"key.rgs\"", "00"),
        ],
    );
    assert_mentions(&remarks, &["key.rgs is not among", "standard input"]);
}

#[test]
fn a_refusal_tells_nothing_of_what_exists() {
    let hand_in = "load \"secret.csv\"\nload \"secrt.csv\"\nload \"box\"\nsource \"box\"\nload box";
    let remarks = |has_files| {
        let class = Class::with_key(KEY);
        if has_files {
            class.write("secret.csv", DATA);
            class.write("box/secret.csv", DATA);
        }
        class.expect(&[], &[(hand_in, "00")])
    };
    assert_eq!(remarks(true), remarks(false));
}

#[test]
fn an_allowed_folder_gives_its_data_and_no_script_nor_what_the_checks_load() {
    let key = "exercise 'q' { solution { a = 1 }; t = load \"held.csv\"; assert a == t.one[1] }";
    let class = Class::with_key(key);
    for name in ["extra/more.csv", "held.csv", ".hidden/inside.csv"] {
        class.write(name, DATA);
    }
    class.write("last_year.rgs", "a = 1");
    class.write("helper.rgs", "a = 1");
    class.expect(
        &["--allow", ".", "--allow", "helper.rgs"],
        &[
            (&loading("extra/more.csv"), "1"),
            (&loading("held.csv"), "0"),
            (&loading(".hidden/inside.csv"), "0"),
            ("source \"last_year.rgs\"", "0"),
            ("source \"helper.rgs\"", "1"),
            ("source \"1.rgs\"", "0"),
        ],
    );
    let finished = finish(&mut class.marking(&["--allow", "key.rgs"], &["a = 1"]));
    assert_mentions(&finished.err, &["it is the key or a hand-in"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_an_allowed_folder() {
    let class = Class::with_key(KEY);
    class.write("data/given.csv", DATA);
    class.write("private/secret.csv", DATA);
    let link = |target, name| std::os::unix::fs::symlink(class.path(target), class.path(name));
    link("private/secret.csv", "data/file.csv").unwrap();
    link("private", "data/folder").unwrap();
    link("data/given.csv", "data/same.csv").unwrap();
    class.expect(
        &["--allow", "data"],
        &[
            (&loading("data/file.csv"), "00"),
            (&loading("data/folder/secret.csv"), "00"),
            (&loading("data/*/*.csv"), "00"),
            (&loading("data/same.csv"), "10"),
        ],
    );
}

#[test]
fn the_network_is_reached_once_and_only_by_the_key() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let site = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = stream.unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            sender.send(head[0].clone()).unwrap();
            let length = DATA.len();
            let answer = format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{DATA}");
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    let class = Class::with_key(&format!("load \"{site}/given.csv\"{KEY}"));
    let given = loading(&format!("{site}/given.csv"));
    let other = loading(&format!("{site}/given.csv?more"));
    let mut command = class.marking(&[], &[&given, &other, "load advertising"]);
    command.env_remove("RGS_OFFLINE").env("NO_PROXY", "*");
    command.env("RGS_ADVERTISING_URL", format!("{site}/advertising.csv"));
    let finished = finish(&mut command);
    assert_eq!(marks(&finished), ["10", "00", "00"], "{}", finished.err);
    assert_mentions(&finished.err, &["may not use the network"]);
    assert_omits(&finished.err, &["RGS_OFFLINE"]);
    let seen: Vec<String> = requests.try_iter().collect();
    assert_eq!(seen, ["GET /given.csv HTTP/1.1"]);
}
