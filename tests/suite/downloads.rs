//! Downloads, from a server on this computer.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

/// The total of Sales in the book's data, by which a download is recognised.
const BOOK_SALES: f64 = 2804.5;

/// Answers one request, and gives its address. It promises `missing_bytes` more than it sends.
fn serve_once(status: &str, body: &str, missing_bytes: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!(
        "http://{}/data.csv?token=secret",
        listener.local_addr().unwrap()
    );
    let answer = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len() + missing_bytes
    );
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        for header in BufReader::new(&stream).lines() {
            if header.unwrap().is_empty() {
                break;
            }
        }
        stream.write_all(answer.as_bytes()).unwrap();
    });
    address
}

/// Runs a script with downloads allowed, and with the Advertising data at `address`.
fn online(folder: &Path, address: &str, script: &str) -> Finished {
    let mut command = binary(folder);
    for name in [
        "RGS_OFFLINE",
        "ALL_PROXY",
        "all_proxy",
        "HTTP_PROXY",
        "http_proxy",
        "HTTPS_PROXY",
        "https_proxy",
    ] {
        command.env_remove(name);
    }
    command.env("RGS_ADVERTISING_URL", address);
    finish(command.args(["--json", "-e", script]))
}

/// Made-up rows in the published file's layout, with Sales summing to `total`.
fn advertising_like(total: f64) -> String {
    let mut text = format!(
        ",TV,radio,newspaper,sales\n1,1,2,3,{}\n",
        total - 199.0 * 10.0
    );
    for row in 2..=200 {
        text += &format!("{row},{row},2,3,10\n");
    }
    text
}

#[test]
fn a_url_loads_and_its_query_is_not_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let address = serve_once("200 OK", "a;b\n1,5;2\n", 0);
    let done = online(folder.path(), &address, &format!("load \"{address}\"; a"));
    assert_eq!(done.out, "[1.5]\n");
    assert_mentions(&done.err, &["from data.csv"]);
    assert_omits(&done.err, &["secret"]);
}

#[test]
fn a_failed_or_cut_download_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    for address in [
        serve_once("404 Not Found", "a\n1\n", 0),
        serve_once("200 OK", "a\n1\n", 50),
    ] {
        let done = online(folder.path(), &address, &format!("load \"{address}\""));
        assert_eq!(done.status, Some(1), "{}", done.err);
        assert_mentions(&done.err, &["cannot download"]);
    }
}

#[test]
fn advertising_is_checked_downloaded_once_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let address = serve_once("200 OK", &advertising_like(3026.1), 0);
    let wrong = online(folder.path(), &address, "load advertising");
    assert_mentions(&wrong.err, &["not the book's Advertising data"]);
    assert!(!folder.path().join("advertising.csv").exists());
    let names = "[\"TV\",\"Radio\",\"Newspaper\",\"Sales\"]\n";
    let script = "load advertising; names";
    let address = serve_once("200 OK", &advertising_like(BOOK_SALES), 0);
    assert_eq!(online(folder.path(), &address, script).out, names);
    let offline = finish(binary(folder.path()).args(["--json", "-e", script]));
    assert_eq!(offline.out, names);
}

#[test]
fn offline_it_says_what_to_do_or_falls_back() {
    let desk = Desk::after("");
    let home = tempfile::tempdir().unwrap();
    let run = |script: &str| {
        let mut command = binary(home.path());
        finish(command.env("RGS_DATA", desk.folder()).args(["-e", script]))
    };
    assert_mentions(
        &run("load advertising").err,
        &["RGS_OFFLINE", "RGS_DATA", "advertising_sim"],
    );
    assert_mentions(
        &run("load advertising, fallback=advertising_sim; Sales ~ TV").out,
        &["(simulated)"],
    );
    desk.write("advertising.csv", advertising_like(BOOK_SALES));
    assert_eq!(
        run("load advertising, fallback=advertising_sim; max(TV)").out,
        "200\n"
    );
}
