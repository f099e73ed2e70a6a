//! Downloads, from a server on this computer.

use crate::support::{Desk, Finished, assert_mentions, binary, finish};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

/// Answers one request, and gives its address.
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
        BufReader::new(&stream)
            .lines()
            .find(|line| line.as_ref().is_ok_and(String::is_empty));
        stream.write_all(answer.as_bytes()).unwrap();
    });
    address
}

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
    finish(
        command
            .env("RGS_ADVERTISING_URL", address)
            .args(["--json", "-e", script]),
    )
}

/// Made-up rows in the published file's layout, with Sales summing to `total`.
fn advertising_like(total: f64) -> String {
    let rows: String = (1..=200)
        .map(|row| {
            format!(
                "{row},{row},2,3,{}\n",
                if row == 1 { total - 1990.0 } else { 10.0 }
            )
        })
        .collect();
    format!(",TV,radio,newspaper,sales\n{rows}")
}

#[test]
fn a_url_loads_and_its_query_is_not_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let address = serve_once("200 OK", "a;b\n1,5;2\n", 0);
    let done = online(folder.path(), &address, &format!("load \"{address}\"; a"));
    assert_eq!(done.out, "[1.5]\n");
    assert!(
        done.err.contains("from data.csv") && !done.err.contains("secret"),
        "{}",
        done.err
    );
}

#[test]
fn a_failed_or_cut_download_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    for address in [
        serve_once("404 Not Found", "a\n1\n", 0),
        serve_once("200 OK", "a\n1\n", 50),
    ] {
        let done = online(folder.path(), &address, &format!("load \"{address}\""));
        assert!(
            done.status == Some(1) && done.err.contains("cannot download"),
            "{}",
            done.err
        );
    }
}

#[test]
fn advertising_is_checked_downloaded_once_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let wrong = online(
        folder.path(),
        &serve_once("200 OK", &advertising_like(3026.1), 0),
        "load advertising",
    );
    assert_mentions(&wrong.err, &["not the book's Advertising data"]);
    assert!(!folder.path().join("advertising.csv").exists());
    let names = "[\"TV\",\"Radio\",\"Newspaper\",\"Sales\"]\n";
    assert_eq!(
        online(
            folder.path(),
            &serve_once("200 OK", &advertising_like(2804.5), 0),
            "load advertising; names"
        )
        .out,
        names
    );
    assert_eq!(
        finish(binary(folder.path()).args(["--json", "-e", "load advertising; names"])).out,
        names
    );
}

#[test]
fn offline_it_says_what_to_do_or_falls_back() {
    let (desk, home) = (Desk::after(""), tempfile::tempdir().unwrap());
    let run = |script: &str| {
        finish(
            binary(home.path())
                .env("RGS_DATA", desk.path(""))
                .args(["-e", script]),
        )
    };
    assert_mentions(
        &run("load advertising").err,
        &["RGS_OFFLINE", "RGS_DATA", "advertising_sim"],
    );
    assert_mentions(
        &run("load advertising, fallback=advertising_sim; Sales ~ TV").out,
        &["(simulated)"],
    );
    desk.write("advertising.csv", advertising_like(2804.5));
    assert_eq!(
        run("load advertising, fallback=advertising_sim; max(TV)").out,
        "200\n"
    );
}
