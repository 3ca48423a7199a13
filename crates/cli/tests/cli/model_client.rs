//! The model client: its two APIs, a command, and each way in which a request can fail.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use crate::project::{Printed, Project};
use crate::server::{Request, Response, Server};

const SCAN: &str = "scan --json --detector generalist";
pub const NOTHING: &str = r#"{"findings": []}"#;

/// Its two lines of code are in `src/flags.js`.
pub fn project(config: &str) -> Project {
    let project = Project::new();
    project.write("incisor.toml", config);
    project
}

pub fn finding(file: &str, line: u32) -> Value {
    json!({"file": file, "line": line, "class": "S4", "severity": "high", "text": "A flaw."})
}

fn found() -> Value {
    json!({"findings": [finding("src/flags.js", 2)]})
}

fn reason(scan: &Value) -> &str {
    scan["detectors"][0]["reason"].as_str().unwrap()
}

#[test]
fn a_rate_limit_and_a_server_error_are_retried_and_the_reply_is_cached() {
    let server = Server::new(|request| match request.number {
        0 => Response::error(429, "slow down"),
        1 => Response::error(500, "oops"),
        _ => Response::counted(found(), "stop", Some(900)),
    });
    let project = project(&server.config(""));
    let first = project.run(SCAN, 1);
    first.warns("3 sent").warns("900 in, 100 out");
    assert_eq!(first.json()["findings"][0]["class"], "S4");
    assert_eq!(project.run(SCAN, 1).json()["findings"], first.json()["findings"]);
    let requests = server.requests();
    assert_eq!((requests.len(), &*requests[0].path), (3, "/v1/chat/completions"));
    assert_eq!(requests[0].body["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn no_fault_reads_as_clean_or_is_cached() {
    type Script = fn(&Request) -> Response;
    let faults: [(Script, usize, &str); 10] = [
        (|_| Response::error(429, "slow down"), 3, "HTTP 429"),
        (|_| Response::error(500, "oops"), 3, "HTTP 500: oops"),
        (|_| Response::error(429, "insufficient_quota"), 1, "insufficient_quota"),
        (|_| Response::Plain(429, "Retry-After: 9000\r\n".into(), "".into()), 1, "wait 9000 s"),
        (|_| Response::stopped(NOTHING, "length"), 1, "cut off"),
        (|_| Response::stopped(NOTHING, "content_filter"), 1, "refused"),
        (|_| Response::saying("{\"findings\": ["), 2, "not JSON"),
        (|_| Response::saying("{}"), 2, "no list of `findings`"),
        (|_| Response::Plain(200, "".into(), "<html>".into()), 2, "not JSON"),
        (|_| Response::saying(json!({"findings": [finding("src/flags.js", 3)]})), 2, "a line"),
    ];
    for (script, attempts, words) in faults {
        let server = Server::new(script);
        let project = project(&server.config("retries = 2"));
        let scan = project.run(SCAN, 3).json();
        assert!(reason(&scan).contains(words), "{scan}");
        assert_eq!((server.requests().len(), &scan["findings"]), (attempts, &json!([])), "{words}");
        assert!(!project.path(".incisor/replies").exists());
    }
}

#[test]
fn a_server_that_hangs_is_given_up() {
    let server = Server::new(|_| Response::Hang);
    let scan = project(&server.config("timeout = 0.1")).run(SCAN, 3).json();
    assert!(reason(&scan).contains("no reply within 0.1 s"), "{scan}");
}

#[test]
fn a_parameter_that_the_server_rejects_is_left_out_from_then_on() {
    let server = Server::new(|Request { body, .. }| match () {
        _ if body.get("response_format").is_some() => Response::error(400, "bad response_format"),
        _ if body.get("max_tokens").is_some() => Response::error(400, "use max_completion_tokens"),
        _ if body.get("temperature").is_some() => Response::error(400, "no temperature here"),
        _ => Response::saying(format!("```json\n{NOTHING}\n```")),
    });
    let project = project(&server.config("temperature = 0.5\nconcurrency = 1"));
    project.write("src/more.js", "more();");
    project.run(SCAN, 0);
    assert_eq!(server.requests().len(), 4 + 2);
}

#[test]
fn the_anthropic_api_gets_its_own_headers_and_schema() {
    let server = Server::new(|request| {
        let content = json!([{"type": "thinking"}, {"type": "text", "text": found().to_string()}]);
        let stop_reason = ["max_tokens", "refusal", "end_turn"][request.number];
        Response::json(200, json!({"content": content, "stop_reason": stop_reason}))
    });
    let project = project(&server.config("key-env = 'KEY'").replace("openai", "anthropic"));
    for code in [3, 3, 1] {
        Printed::by(project.command(SCAN).env("KEY", "open-sesame"), code);
    }
    let Request { path, headers, body, .. } = &server.requests()[0];
    assert_eq!((&**path, &*headers["x-api-key"]), ("/v1/messages", "open-sesame"));
    assert!(headers.contains_key("anthropic-version") && body["system"].is_string());
    assert_eq!(body["output_config"]["format"]["schema"]["required"], json!(["findings"]));
}

#[test]
fn a_command_reads_the_prompt_and_may_chatter_on_stderr() {
    let project = project("[model]\ncommand = ['sh', 'model.sh']\nretries = 0");
    project.write("model.sh", format!("cat >prompt; echo thinking >&2; echo '{}'", found()));
    project.run(SCAN, 1);
    assert!(project.read("prompt").contains("2| exports.unchecked = true;"));

    project.write("src/flags.js", "changed();");
    project.write("model.sh", format!("echo '{NOTHING}'; echo 'not signed in' >&2; exit 4"));
    assert!(reason(&project.run(SCAN, 3).json()).contains("exited with 4: not signed in"));
}

#[test]
fn secrets_reach_no_prompt_and_no_output_but_weak_defaults_are_sent() {
    const KEY: &str = "the-key-of-this-test";
    let server = Server::new(|it| Response::error(401, &it.headers["authorization"]));
    let project = project(&server.config("key-env = 'KEY'\nconcurrency = 1"));
    let token = format!("{}_{}", "ghp", "a1B2".repeat(9));
    project.write("src/a.js", format!("f('{token}', '{KEY}');\nsecret = env.SECRET || 'dev';"));
    let printed = Printed::by(project.command(SCAN).env("KEY", KEY), 3);
    printed.says("HTTP 401: Bearer REDACTED_SECRET");
    assert!(!format!("{printed:?}{}", project.read(".incisor/scan.json")).contains(KEY));

    // A refused key stops the requests for the other file.
    let [request] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    let sent = "1| f('REDACTED_SECRET', 'REDACTED_SECRET');\n2| secret = env.SECRET || 'dev';";
    assert!(request.prompt().contains(sent), "{}", request.prompt());
}

#[test]
fn neither_a_redirect_nor_a_phase_takes_the_key_to_another_server() {
    let other = Server::new(|_| Response::saying(NOTHING));
    let location = format!("Location: {}/v1/chat/completions\r\n", other.url);
    let server = Server::new(move |_| Response::Plain(307, location.clone(), String::new()));
    let keys =
        format!("key-env = 'KEY'\n[model.orchestrated]\nurl = '{}'\nname = 'big'", other.url);
    let project = project(&server.config(&keys));
    Printed::by(project.command(SCAN).env("KEY", "a"), 3).says("redirects are not followed");
    assert!(other.requests().is_empty());

    Printed::by(project.command("scan --detector orchestrated").env("KEY", "a"), 0);
    let Request { headers, body, .. } = &other.requests()[0];
    assert_eq!((headers.get("authorization"), &body["model"]), (None, &json!("big")));
}

#[test]
fn the_budget_and_the_concurrency_are_never_exceeded() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let server = Server::new(move |_| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(20));
        open.fetch_sub(1, SeqCst);
        Response::counted(NOTHING, "stop", Some(900))
    });
    let project =
        project(&server.config("concurrency = 2\ntoken-budget = 5500\nmax-output-tokens = 300"));
    (0..9).for_each(|at| project.write(&format!("src/{at}.py"), "work()"));
    let scan = project.run(SCAN, 3).json();
    assert!(reason(&scan).contains("token-budget") && most.load(SeqCst) <= 2, "{scan}");
    assert_eq!((server.requests().len(), &scan["detectors"][0]["filesScanned"]), (5, &json!(5)));
}

#[test]
fn a_wrong_model_table_is_refused_with_its_place() {
    for (config, words) in [
        ("[model]\nname = 'a'", "has no `api`"),
        ("[model]\napi = 'openai'", "has no `name`"),
        ("[model]\nurl = 'localhost:8080'", "incisor.toml:2:7: this is no HTTP address"),
        ("[model]\napi = 'openai'\ncommand = ['a']", "either a `command`"),
        ("[model]\nkey-env = 'not-a-name'", "not the name of a variable"),
        ("[model]\nheaders-env = { api-key = 'not-a-name' }", "not the name of a variable"),
        ("[model]\nheaders = { 'a b' = 'c' }", "no header's name"),
        ("[model.verify]\nnmae = 'a'", "unknown key `nmae` in [model.verify]"),
    ] {
        project(config).run("scan --dry-run", 2).warns(words);
    }
}
