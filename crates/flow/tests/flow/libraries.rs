//! A project's own files that describe libraries.

use incisor_flow::{Kind, Libraries};

use crate::{analysis, project};

#[test]
fn a_project_adds_sources_sinks_and_sanitisers() {
    let own = "language: python
sources: {request-text: ['queue_kit.Consumer().on_message(0).body']}
sinks: {command-injection: [{call: [deploy_kit.run], arguments: [script]}]}
sanitisers: {command-injection: [deploy_kit.tame]}";
    let code = project(
        "=== worker.py
from queue_kit import Consumer
from deploy_kit import run, tame
def handle(message):
    run(script=tame(message.body))
    run(script=message.body)
Consumer().on_message(handle)",
    );
    assert!(analysis(&code, &Libraries::built_in()).flows.is_empty());
    let flows = analysis(&code, &Libraries::read(&[("own.yml", own)]).unwrap()).flows;
    let found: Vec<_> = flows.iter().map(|it| (it.kind, it.steps.last().unwrap().line)).collect();
    assert_eq!(found, [(Kind::Command, 5)]);
}

#[test]
fn a_fault_in_a_file_is_named_with_its_place() {
    for (rest, expected) in [
        ("sorces: {}", "own.yml:2:1: unknown field `sorces`"),
        ("inert:\n  - a..b", "own.yml:3:5: `a..b` is no path"),
        ("sinks:\n  sqli: []", "own.yml:3:3: `sqli` is no kind of injection"),
        ("sinks:\n  xss:\n    - inside: true", "own.yml:4:7: a sink has exactly one of"),
        ("guards: {all: ['~[']}", "own.yml:2:16: error parsing glob"),
        ("version: 2\nnew: 1", "own.yml:2:10: it has format 2"),
    ] {
        let text = format!("language: python\n{rest}");
        let error = Libraries::read(&[("own.yml", &text)]).unwrap_err();
        assert!(error.message.starts_with(expected), "{}", error.message);
    }
}
