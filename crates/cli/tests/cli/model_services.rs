//! What real model servers and company networks do: contexts, rate limits, caches and proxies.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::model_client::{NOTHING, project};
use crate::project::Printed;
use crate::server::{Request, Response, Server};

const SCAN: &str = "scan --detector generalist";

fn steps(count: usize) -> String {
    (1..=count).map(|number| format!("step_number_{number}();\n")).collect()
}

/// Keeps `kept` tokens of a prompt that is over `context`, and counts 3 bytes as a token.
fn cutting(context: usize, kept: usize, reply: fn(&Request) -> String) -> Server {
    Server::new(move |request| {
        let tokens = request.prompt().len() / 3;
        Response::counted(
            reply(request),
            "stop",
            Some(if tokens > context { kept } else { tokens }),
        )
    })
}

fn prompts_within(server: &Server, bytes: usize) -> Vec<String> {
    let prompts = server.requests().into_iter().map(|request| request.prompt());
    prompts.filter(|prompt| prompt.len() <= bytes).collect()
}

#[test]
fn a_prompt_that_the_server_cut_is_divided_until_every_line_was_read() {
    let minified = steps(1500).replace('\n', "");
    for (context, kept, code) in
        [(4096, 4096, steps(480)), (4096, 2050, minified), (3333, 3333, steps(1500))]
    {
        let server = cutting(context, kept, |_| NOTHING.into());
        let project = project(&server.config(""));
        project.write("src/flags.js", &code);
        project.run(&format!("{SCAN} src/flags.js"), 0);
        let read = prompts_within(&server, context * 3);
        assert!(read.len() < server.requests().len(), "nothing was cut to {kept}");
        let read_text = read.concat();
        assert!(code.split_inclusive(';').all(|step| read_text.contains(step.trim())), "{kept}");
        let cached = std::fs::read_dir(project.path(".incisor/replies")).unwrap().count();
        assert!(cached <= read.len() && cached > 1);
    }
}

#[test]
fn a_context_too_small_for_the_instructions_is_never_clean_or_cached() {
    let server = cutting(512, 512, |_| NOTHING.into());
    let project = project(&server.config(""));
    project.run(SCAN, 3).says("the server cut the prompt to 512 tokens");
    assert!(!project.path(".incisor/replies").exists());
}

#[test]
fn a_cached_reply_whose_count_nobody_checked_is_asked_for_again() {
    let server = Server::new(|_| Response::saying(NOTHING));
    let project = project(&server.config(""));
    project.write("src/long.js", steps(400));
    project.run(SCAN, 0);
    for entry in std::fs::read_dir(project.path(".incisor/replies")).unwrap() {
        std::fs::write(entry.unwrap().path(), r#"{"version":1,"reply":{"findings":[]}}"#).unwrap();
    }
    project.run(SCAN, 0).warns("1 sent, 1 answered from the cache");
}

#[test]
fn divided_code_keeps_the_definitions_that_each_part_needs() {
    let server = cutting(4096, 2050, |_| NOTHING.into());
    let project = project(&server.config(""));
    let code = format!("import {{ open }} from './lib';\n{}open('bank');", steps(500));
    project.write("src/flags.js", code);
    project.write("src/lib.js", format!("export function open() {{\n{}last();\n}}", steps(500)));
    project.run("scan src/flags.js --detector orchestrated --rolls 1", 0);
    let read = prompts_within(&server, 4096 * 3);
    assert!(read.iter().any(|prompt| prompt.contains("open('bank')") && prompt.contains("last()")));
}

#[test]
fn a_lone_candidate_is_judged_with_less_code_round_it() {
    let server = cutting(2048, 2048, |_| {
        let verdict = json!({"file": "app.py", "line": 31, "reachable": "yes", "used": "yes",
            "insecure": "yes", "reachesDecision": "yes"});
        json!({"patterns": [], "verdicts": [verdict]}).to_string()
    });
    let project = project(&server.config(""));
    let filler = format!("# {}\n", "a remark ".repeat(20)).repeat(30);
    project.write("app.py", format!("{filler}key = os.getenv(\"SECRET\", \"dev\")\n{filler}"));
    let scan = project.run("scan --json --detector sweep-fallback-secrets", 1).json();
    assert_eq!(scan["detectors"][0]["outcome"], "confirmed", "{scan}");
    assert!(prompts_within(&server, 2048 * 3).len() < server.requests().len());
}

#[test]
fn a_request_larger_than_a_minutes_tokens_is_divided_and_not_repeated() {
    let server = Server::new(|request| match request.prompt().len() {
        ..9000 => Response::saying(NOTHING),
        _ => Response::error(429, "Request too large for small on tokens per min (TPM)"),
    });
    let project = project(&server.config(""));
    project.write("src/flags.js", steps(340));
    project.run(SCAN, 0).warns("3 sent");
}

#[test]
fn rolls_share_anthropics_prompt_cache_and_a_lone_request_does_not_pay_for_it() {
    let server = Server::new(|request| {
        let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"];
        let usage =
            json!({"input_tokens": 3, cached[request.number.min(1)]: 900, "output_tokens": 9});
        Response::json(200, json!({"content": [{"type": "text", "text": NOTHING}], "usage": usage}))
    });
    let project = project(&server.config("").replace("openai", "anthropic"));
    project.run("scan --detector orchestrated", 0).warns("2709 in");
    project.run(SCAN, 0);
    let is_marked = |request: &Request| {
        request.body["messages"][0]["content"][0]["cache_control"]["type"] == "ephemeral"
    };
    assert_eq!(Vec::from_iter(server.requests().iter().map(is_marked)), [true, true, true, false]);
}

#[test]
fn extra_headers_reach_their_own_server_alone_and_no_output() {
    const KEY: &str = "the-key-of-this-test";
    let server = Server::new(|request| Response::error(401, &request.headers["api-key"]));
    let other = Server::new(|_| Response::saying(NOTHING));
    let project = project(&server.config(&format!(
        "headers = {{ X-Team = 'pay' }}\nheaders-env = {{ api-key = 'AZURE_KEY' }}\n\
        [model.orchestrated]\nurl = '{}'",
        other.url
    )));
    project.run(SCAN, 3).says("AZURE_KEY holds no key");
    let mut both = project.command("scan --detector generalist,orchestrated");
    let printed = Printed::by(both.env("AZURE_KEY", KEY), 3);
    assert!(!format!("{:?}", printed.says("check the key in AZURE_KEY")).contains(KEY));
    let [own, others] = [server, other].map(|server| server.requests().remove(0).headers);
    assert_eq!([&own["api-key"], &own["x-team"]], [KEY, "pay"]);
    assert!(!others.contains_key("api-key") && !others.contains_key("x-team"));
}

#[test]
fn a_proxy_that_refuses_or_cannot_be_used_is_never_bypassed() {
    let server = Server::new(|_| Response::saying(NOTHING));
    let proxy = Server::new(|_| Response::error(407, ""));
    // This leads to the same server, but is not exempt as loopback is.
    let url = server.url.replace("127.0.0.1", "0.0.0.0");
    let project =
        project(&format!("[model]\nurl = '{url}'\nname = 'a'\n[dependencies]\napi = '{url}'"));
    project.write("requirements.txt", "a==1");
    let through = |proxy: &str, exempt: &str, detector: &str, code| {
        let mut scan = project.command(&format!("scan --detector {detector}"));
        Printed::by(scan.env("http_proxy", proxy).env("no_proxy", exempt), code)
    };
    for detector in ["generalist", "dependencies"] {
        through(&proxy.url, "other", detector, 3).says("407");
        through(&proxy.url.replace("http", "socks5"), "other", detector, 3).says("http_proxy");
    }
    assert_eq!((server.requests().len(), proxy.requests().len()), (0, 2));
    through(&proxy.url, "0.0.0.0/8", "generalist", 0);
}

#[test]
fn a_company_authority_is_trusted_only_once_it_is_named() {
    const SERVER: &str = r#"
        const [key, cert] = ["own.key", "own.pem"].map((name) => fs.readFileSync(name));
        const reply = JSON.stringify({ choices: [{ message: { content: '{"findings": []}' } }] });
        const server = https.createServer({ key, cert }, (_, response) => response.end(reply));
        server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
        process.stdin.on("end", process.exit).resume();"#;
    let (project, keys) = (project(""), project(""));
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    for rest in [
        "-subj /CN=company -keyout company.key -out company.pem",
        "-subj /CN=gateway -keyout own.key -out own.pem -CA company.pem -CAkey company.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let mut openssl = Command::new("openssl");
        openssl.args(new.split(' ')).args(rest.split(' ')).current_dir(keys.path(""));
        Printed::by(&mut openssl, 0);
    }
    let mut node = Command::new("node");
    node.args(["-e", SERVER]).current_dir(keys.path(""));
    let mut server = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    project.write("incisor.toml", format!("[model]\nurl = 'https://127.0.0.1:{port}'\nname = 'a'"));

    project.run(SCAN, 3).says("SSL_CERT_FILE").warns("1 sent");
    for (file, code, words) in [("gone.pem", 3, "SSL_CERT_FILE"), ("company.pem", 0, "PASSED")] {
        Printed::by(project.command(SCAN).env("SSL_CERT_FILE", keys.path(file)), code).says(words);
    }
    // Waiting closes its input, which ends it.
    server.wait().unwrap();
}
