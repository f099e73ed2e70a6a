//! Downloads, from a server on this computer.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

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

/// Made-up columns with the book's sums, and its sums of products with Sales. The first two rows
/// make up what the others lack.
fn advertising_like() -> [Vec<f64>; 4] {
    let mut sales = vec![14.0; 200];
    let middle: f64 = (2804.5 - 198.0 * 14.0) / 2.0;
    let spread = ((44743.25 - 198.0 * 14.0 * 14.0) / 2.0 - middle * middle).sqrt();
    sales[0] = middle + spread;
    sales[1] = middle - spread;
    let budget = |sum: f64, products: f64| {
        let mut column = vec![2.0; 200];
        let sum = sum - 198.0 * 2.0;
        let products = products - 198.0 * 2.0 * 14.0;
        column[0] = (products - sum * sales[1]) / (sales[0] - sales[1]);
        column[1] = sum - column[0];
        column
    };
    [
        budget(29408.5, 482108.34),
        budget(4652.8, 74126.39),
        budget(6110.8, 90851.03),
        sales,
    ]
}

/// In the published file's layout.
fn as_published(columns: &[Vec<f64>; 4]) -> String {
    let mut text = ",TV,radio,newspaper,sales\n".to_owned();
    for row in 0..200 {
        let cells = columns.each_ref().map(|column| column[row].to_string());
        text += &format!("{},{}\n", row + 1, cells.join(","));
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
    for (status, missing_bytes, cause) in [
        ("404 Not Found", 0, "404 Not Found"),
        ("206 Partial Content", 0, "only a part"),
        ("200 OK", 50, "before the whole file"),
        (
            "302 Found\r\nLocation: ::?token=secret",
            0,
            "cannot download",
        ),
    ] {
        let address = serve_once(status, "a\n1\n", missing_bytes);
        let script = format!("url = \"{address}\"\nload url");
        let done = online(folder.path(), &address, &script);
        assert_eq!(done.status, Some(1), "{}", done.err);
        let words = Vec::from_iter(done.err.split_whitespace()).join(" ");
        assert_mentions(&words, &["cannot download", cause]);
        assert_omits(&words, &["secret"]);
    }
}

#[test]
fn a_changed_or_moved_value_in_any_column_is_not_advertising() {
    let desk = Desk::after("");
    let changes: [fn(&mut Vec<f64>); 2] = [|column| column[5] += 0.1, |column| column.swap(0, 5)];
    for index in 0..4 {
        for change in changes {
            let mut columns = advertising_like();
            change(&mut columns[index]);
            desk.write("advertising.csv", as_published(&columns));
            let mut command = binary(desk.folder());
            command
                .env("RGS_DATA", ".")
                .args(["-e", "load advertising"]);
            assert_mentions(&finish(&mut command).err, &["not the book's"]);
        }
    }
}

#[test]
fn advertising_is_checked_downloaded_once_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut variant = advertising_like();
    variant[3][0] += 221.6;
    let address = serve_once("200 OK", &as_published(&variant), 0);
    let wrong = online(folder.path(), &address, "load advertising");
    assert_mentions(&wrong.err, &["not the book's Advertising data"]);
    assert!(!folder.path().join("advertising.csv").exists());
    let names = "[\"TV\",\"Radio\",\"Newspaper\",\"Sales\"]\n";
    let script = "load advertising; names";
    let address = serve_once("200 OK", &as_published(&advertising_like()), 0);
    let first = online(folder.path(), &address, script);
    assert_eq!(first.out, names);
    assert_mentions(&first.err, &["downloaded from 127.0.0.1"]);
    let offline = finish(binary(folder.path()).args(["--json", "-e", script]));
    assert_eq!(offline.out, names);
    assert_mentions(&offline.err, &["from the cache"]);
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
    desk.write("advertising.csv", as_published(&advertising_like()));
    let own = run("load advertising, fallback=advertising_sim; median(TV)");
    assert_eq!(own.out, "2\n");
    assert_mentions(&own.err, &["(RGS_DATA)"]);
}
