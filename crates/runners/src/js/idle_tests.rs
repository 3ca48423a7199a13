//! Runs the check for tests that wait for nothing on a real Node, against each thing that can end a wait.

use std::io::Read;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Prints what ended the wait. Whatever can end it does so long after the process has gone quiet.
const DRIVER: &str = r#"
import { spawn } from "node:child_process";
import { pbkdf2 } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Worker } from "node:worker_threads";
import { awaiting, skipIdleWaits } from "./idle.mjs";

const began = Date.now();
const end = (how) => process.exit(console.log(how));
const answer = () => end("answered");
const rejectTimeoutError = () => end(Date.now() - began < limit - 10 ? "skipped" : "waited");
const late = (act) => `setTimeout(() => { ${act} }, 500)`;
const listen = async (server) => (await once(server.listen(0, "127.0.0.1"), "listening"), server.address().port);
const ask = async (serve) => http.get({ host: "127.0.0.1", port: await listen(http.createServer(serve)) }, answer);
const [name, outside] = process.argv.slice(1);
const cases = {
  "no callback": () => {},
  "no response": () => ask(() => {}),
  "a later timer": () => setTimeout(answer, 50_000),
  "a timer": () => ask((_, response) => setTimeout(() => response.end(), 500)),
  "an unreferenced timer": () => setTimeout(answer, 500).unref(),
  "a signal's timer": () => (globalThis.kept = AbortSignal.timeout(500)).addEventListener("abort", answer),
  "a socket's timer": () => ask((request) => request.socket.setTimeout(500, answer)),
  "the thread pool": () => pbkdf2("a", "b", 1e6, 32, "sha256", answer),
  "a thread": () => new Worker(late(""), { eval: true }).on("exit", answer).unref(),
  "a child": () => spawn(process.execPath, ["-e", late("")], { stdio: "ignore" }).on("exit", answer).unref(),
  "another process": () => net.connect(outside, "127.0.0.1").on("close", answer).resume().unref(),
  "the runner's host": () => awaiting(new Promise(() => {})),
  "a caller from outside": () => listen(net.createServer()),
};
const limit = ["the runner's host", "a caller from outside"].includes(name) ? 600 : 20_000;
setTimeout(() => rejectTimeoutError(), limit);
skipIdleWaits({ mutant: 0, bail: true });
cases[name]();
"#;

#[test]
fn a_wait_is_cut_short_only_if_nothing_can_end_it() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port().to_string();
    std::thread::spawn(move || {
        let (mut socket, _) = server.accept().unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        socket.read_exact(&mut [0]).ok();
    });
    let cases = [
        ("skipped", &["no callback", "no response", "a later timer"][..]),
        ("answered", &["a timer", "an unreferenced timer", "a signal's timer", "a socket's timer"]),
        ("answered", &["the thread pool", "a thread", "a child", "another process"]),
        ("waited", &["the runner's host", "a caller from outside"]),
    ];
    for (ending, names) in cases {
        let start = |name: &&str| {
            Command::new("node")
                .args(["--input-type=module", "--eval", DRIVER, name, &port])
                .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/js"))
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        };
        for (name, node) in names.iter().zip(Vec::from_iter(names.iter().map(start))) {
            let said = node.wait_with_output().unwrap().stdout;
            assert_eq!(String::from_utf8_lossy(&said).trim(), ending, "{name}");
        }
    }
}
