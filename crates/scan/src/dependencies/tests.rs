//! Lockfiles of every kind against advisories from a folder, a zip and an API.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use incisor_model::Severity;
use serde_json::{Value, json};

use super::*;

fn scan(files: &[(&str, &str)], dependencies: Settings) -> Detection {
    let all =
        crate::catalog::built_in(&crate::Settings { dependencies, ..Default::default() }).unwrap();
    let detector = all.iter().find(|it| it.about().id == "dependencies").unwrap();
    let sample = files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
    crate::sample::tests::run_on_sample(&**detector, &sample).unwrap()
}

fn advisory(id: &str, ecosystem: &str, name: &str) -> Value {
    let range = json!({"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "2.0.0"}]});
    let package = json!({"ecosystem": ecosystem, "name": name});
    json!({"id": id, "affected": [{"package": package, "ranges": [range]}]})
}

fn against_bad(files: &[(&str, &str)]) -> Detection {
    let all = [("npm", "@s/bad"), ("PyPI", "bad-one"), ("crates.io", "bad")];
    let all = json!(all.map(|(ecosystem, name)| advisory("A-1", ecosystem, name))).to_string();
    scan(&[files, &[(".osv/all.json", &all)]].concat(), Settings::default())
}

#[test]
fn each_lockfile_is_flagged_at_the_real_package_and_not_at_a_folder_of_that_name() {
    let cases = [
        (
            "package-lock.json",
            3,
            "{\"lockfileVersion\":1,\"dependencies\":{\n\"@s/bad\":{\"version\":\"file:x\",\"dependencies\":{\n\"a\":{\"version\":\"npm:@s/bad@1.0.0\"}}}}}",
        ),
        (
            "npm-shrinkwrap.json",
            3,
            "{\"lockfileVersion\":3,\"packages\":{\n\"w\":{\"name\":\"@s/bad\",\"version\":\"0.1.0\"},\n\"w/node_modules/a\":{\"name\":\"@s/bad\",\"version\":\"1.0.0\"}}}",
        ),
        ("pnpm-lock.yaml", 3, "lockfileVersion: 5.4\npackages:\n  /@s/bad/1.0.0_x@3.0.0: {}"),
        ("pnpm-lock.yaml", 3, "lockfileVersion: '6.0'\npackages:\n  /@s/bad@1.0.0(x@3.0.0): {}"),
        (
            "pnpm-lock.yaml",
            4,
            "lockfileVersion: '9.0'\npackages:\n  '@s/bad@file:x': {version: 0.1.0}\n  '@s/bad@1.0.0': {}",
        ),
        (
            "yarn.lock",
            2,
            "# v1\n\"a@npm:@s/bad@^1\":\n  version \"1.0.0\"\n  dependencies:\n    version \"3.0.0\"",
        ),
        (
            "yarn.lock",
            4,
            "__metadata:\n  version: 8\n\"@s/bad@workspace:.\": {version: 0.0.0}\n\"a@npm:@s/bad@1\":\n  version: 1.0.0\n  resolution: \"@s/bad@npm:1.0.0\"",
        ),
        ("bun.lock", 2, "{\"lockfileVersion\":1,\"packages\":{\n\"a\":[\"@s/bad@1.0.0\"],}}"),
        (
            "uv.lock",
            6,
            "[[package]]\nname='bad-one'\nversion='0.1'\nsource={editable='.'}\n[[package]]\nname='bad-one'\nversion='1.0'",
        ),
        (
            "package-lock.json",
            2,
            "{\"lockfileVersion\":4,\"packages\":{\n\"node_modules/@s/bad\":{\"version\":\"1.0.0\"}}}",
        ),
        ("deno.lock", 2, "{\"version\":\"5\",\"npm\":{\n\"@s/bad@1.0.0_x@3.0.0\":{}}}"),
        (
            "pylock.dev.toml",
            7,
            "lock-version='1.0'\n[[packages]]\nname='bad-one'\nversion='0.1'\ndirectory={path='.'}\n[[packages]]\nname='bad-one'\narchive={url='https://a.test/bad_one-1.0-py3-none-any.whl'}",
        ),
        ("poetry.lock", 2, "[[package]]\nname='Bad_One'\nversion='1.0'"),
        ("Pipfile.lock", 2, "{\"default\":{\n\"bad-one\":{\"version\":\"==1.0\"}}}"),
        (
            "Cargo.lock",
            5,
            "[[package]]\nname='bad'\nversion='0.1.0'\n[[package]]\nname='bad'\nversion='1.0.0'\nsource='git+x'",
        ),
        (
            "requirements.txt",
            3,
            "-e .\n# bad-one==0.1\nBad.One[x] == 1.0 ; os_name == 'nt' \\\n  --hash=sha256:00",
        ),
    ];
    for (path, line, text) in cases {
        let detection = against_bad(&[(path, text), ("Cargo.toml", "[package]\nname='bad'")]);
        let lines: Vec<_> = detection.findings.iter().map(|it| it.line).collect();
        assert_eq!((detection.state, lines), (State::Ran, vec![line]), "{text}");
        assert!(detection.findings[0].text.ends_with("Fixed in 2.0.0."));
    }
}

#[test]
fn requirements_are_read_under_any_usual_name_and_prose_is_not() {
    let names = "constraints.txt dev-constraints.txt requirements.in requirements-dev.lock \
        requirements.pip requirement.txt dev_reqs.txt requirements/py312/base.txt constraints/a.txt";
    for name in names.split(' ') {
        assert_eq!(against_bad(&[(name, "bad-one==1")]).findings.len(), 1, "{name}");
    }
    let compiled = against_bad(&[
        ("requirements.in", "fine"),
        ("requirements.txt", "fine==1"),
        ("constraints.txt", "It must be done by Friday."),
    ]);
    assert_eq!((compiled.state, compiled.notes), (State::Ran, vec![]));
}

#[test]
fn a_manifest_without_a_lockfile_is_named_and_its_pins_are_checked() {
    for (path, text, findings) in [
        ("package.json", r#"{"dependencies": {"a": "npm:@s/bad@1.0.0", "@s/bad": "1.5"}}"#, 1),
        ("pyproject.toml", "project.dependencies = ['bad-one==1', 'loose']", 1),
        ("pyproject.toml", "dependency-groups.dev = ['bad-one>=1', {include-group = 'a'}]", 0),
        ("pyproject.toml", "tool.poetry.group.a.dependencies = {python = '3', bad-one = '1'}", 1),
        ("Pipfile", "dev-packages = {bad-one = {version = '==1'}, loose = '*'}", 1),
        (
            "Cargo.toml",
            "dependencies = {a = {package = 'bad', version = '=1.0.0'}, bad = '1.1.0'}",
            1,
        ),
        ("setup.py", "setup(install_requires=['bad-one'])", 0),
        ("package.json", "{{ template }}", 0),
        ("environment.yml", "dependencies: [bad-one=1]", 0),
        ("go.mod", "module a", 0),
    ] {
        let detection = against_bad(&[(path, text), ("other/requirements.txt", "fine==1")]);
        assert_eq!((detection.state, detection.findings.len()), (State::Ran, findings), "{text}");
        assert_eq!(detection.details["uncheckedFiles"][0]["file"], path);
        assert!(detection.notes.last().unwrap().ends_with(path), "{:?}", detection.notes);
    }
    let alone = against_bad(&[("go.mod", "module a")]).state;
    assert!(matches!(alone, State::NotConfigured(why) if why.contains("go.mod")));
}

#[test]
fn a_lockfile_stands_for_its_workspace_and_requirements_for_what_they_pin() {
    let needs = r#"{"workspaces": ["packages/*"], "dependencies": {"a": "^1"}}"#;
    let detection = against_bad(&[
        ("yarn.lock", "a@^1:\n  version \"1.0.0\""),
        ("package.json", needs),
        ("packages/member/package.json", needs),
        ("stranger/package.json", needs),
        ("empty/package.json", r#"{"type": "module"}"#),
        ("api/pyproject.toml", "project.dependencies = ['Fine>=1']"),
        ("api/requirements/base.txt", "fine==1"),
    ]);
    let left = json!([{"file": "stranger/package.json", "reason": "no lockfile"}]);
    assert_eq!(detection.details["uncheckedFiles"], left);
}

#[test]
fn includes_are_followed_and_what_is_not_pinned_is_named() {
    let files = [
        ("requirements.txt", "-r a/b.txt\nloose>=1"),
        ("a/b.txt", "-r ../requirements.txt\nbad-one==1"),
    ];
    let detection = against_bad(&files);
    assert_eq!((&*detection.findings[0].file, detection.findings[0].line), ("a/b.txt", 2));
    assert!(detection.notes[0].contains("loose (requirements.txt:2)"));
    let only_loose = against_bad(&[("requirements.txt", "bad-one==1.*")]);
    assert!(matches!(only_loose.state, State::NotConfigured(_)));
}

#[test]
fn a_broken_lockfile_or_advisory_is_never_clean() {
    let cases = [
        ("package-lock.json", "{\"packages\":"),
        ("package-lock.json", "{\"lockfileVersion\":5}"),
        ("pylock.toml", "lock-version = '2.0'"),
        ("pylock.toml", "lock-version = '1.0'\n[[packages]]\nversion = '1'"),
        ("bun.lockb", "#!/usr/bin/env bun"),
        ("constraints.txt", "fine==1\n<<<<<<< HEAD"),
        ("pnpm-lock.yaml", ""),
        ("yarn.lock", "<<<<<<< HEAD"),
        ("Cargo.lock", "[[package]]\nname='x'"),
        ("requirements.txt", "-r gone.txt"),
        ("requirements.txt", "bad-one=1"),
        (".osv/cut.json", "{\"id\":"),
        (".osv/nameless.yaml", "affected: []"),
        (".osv/all.zip", "no zip"),
    ];
    for file in cases {
        let state = against_bad(&[file, ("b/requirements.txt", "fine==1")]).state;
        assert!(
            matches!(&state, State::Unreliable(why) if why.contains(file.0)),
            "{file:?}: {state:?}"
        );
    }
}

#[test]
fn a_zip_covers_its_own_ecosystem_and_aliases_are_one_finding() {
    let mut records = ["A-1", "B-1", "C-1"].map(|id| advisory(id, "PyPI", "bad"));
    records[0]["aliases"] = json!(["CVE-1"]);
    records[1]["aliases"] = json!(["CVE-1"]);
    records[1]["severity"] = json!([{"score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}]);
    records[2]["withdrawn"] = json!("2020-01-01T00:00:00Z");
    let in_npm = advisory("C-1", "npm", "x")["affected"][0].take();
    records[2]["affected"].as_array_mut().unwrap().push(in_npm);
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("PyPI")).unwrap();
    let mut zip =
        zip::ZipWriter::new(fs::File::create(folder.path().join("PyPI/all.zip")).unwrap());
    for (at, record) in records.iter().enumerate() {
        zip.start_file(format!("{at}.json"), zip::write::SimpleFileOptions::default()).unwrap();
        write!(zip, "{record}").unwrap();
    }
    zip.finish().unwrap();

    let files = [("requirements.txt", "bad==1"), ("yarn.lock", "x@1:\n  version \"3.0.0\"")];
    let detection = scan(&files, Settings { advisories: vec![folder.path().into()], api: None });
    let found: Vec<_> = detection.findings.iter().map(|it| (&*it.text, it.severity)).collect();
    assert_eq!(
        found,
        [("bad 1 is affected by A-1 (B-1, CVE-1). Fixed in 2.0.0.", Severity::Critical)]
    );
    assert!(matches!(detection.state, State::Unreliable(why) if why.contains("no npm advisories")));
    assert!(matches!(scan(&files, Settings::default()).state, State::NotConfigured(_)));
}

/// Gives the replies in turn, and returns the requests. Status 0 drops the connection.
fn with_api(replies: Vec<(u16, Value)>) -> (Detection, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let api = Some(format!("http://{}", listener.local_addr().unwrap()));
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for (status, body) in replies {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|it| it.strip_prefix("content-length: "));
            let mut request = head[0].clone();
            let mut sent = stream.by_ref().take(length.map_or(0, |it| it.parse().unwrap()));
            sent.read_to_string(&mut request).unwrap();
            sender.send(request).unwrap();
            if status != 0 {
                let wait = body["wait"].as_u64().unwrap_or(0);
                let head =
                    format!("HTTP/1.1 {status} X\r\nretry-after: {wait}\r\nconnection: close");
                write!(stream.get_mut(), "{head}\r\n\r\n{body}").unwrap();
            }
        }
    });
    let detection =
        scan(&[("requirements.txt", "bad==1\nfine==1")], Settings { advisories: vec![], api });
    (detection, requests.try_iter().collect())
}

#[test]
fn the_api_is_asked_again_when_busy_and_for_each_further_page() {
    let (detection, requests) = with_api(vec![
        (429, json!({})),
        (200, json!({"results": [{"next_page_token": "more"}, {}]})),
        (200, json!({"results": [{"vulns": [{"id": "A-1"}]}]})),
        (0, json!({})),
        (503, json!({})),
        (200, advisory("A-1", "PyPI", "bad")),
    ]);
    assert_eq!((detection.state, detection.findings.len()), (State::Ran, 1));
    assert!(requests[2].contains(r#""page_token":"more""#) && !requests[2].contains("fine"));
    assert!(requests[3].starts_with("GET /v1/vulns/A-1 "));
}

#[test]
fn an_api_that_refuses_or_answers_in_part_is_never_clean() {
    for reply in [
        (403, json!({})),
        (429, json!({"wait": 9000})),
        (200, json!({})),
        (200, json!({"results": [{}]})),
    ] {
        let (detection, requests) = with_api(vec![reply, (200, json!({"results": [{}, {}]}))]);
        assert!(matches!(detection.state, State::Unreliable(_)) && requests.len() == 1);
    }
}

#[test]
fn a_rejected_batch_is_divided_and_what_was_fetched_outlasts_a_failure() {
    let (detection, _) = with_api(vec![
        (413, json!({})),
        (200, json!({"results": [{"vulns": [{"id": "A-1"}, {"id": "A-2"}]}]})),
        (400, json!({})),
        (200, advisory("A-1", "PyPI", "bad")),
        (404, json!({})),
    ]);
    assert_eq!(detection.findings.len(), 1);
    let State::Unreliable(why) = detection.state else { panic!("{:?}", detection.state) };
    assert!(why.contains("fine not checked") && why.contains("cannot be fetched"), "{why}");
}
