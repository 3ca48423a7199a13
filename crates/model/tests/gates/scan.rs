use incisor_model::Scan;
use serde_json::{Value, json};

use crate::told;

fn finding(severity: &str, unverified: bool) -> Value {
    json!({
        "id": "rule", "domain": "", "class": "S1", "severity": severity, "file": "a.js", "line": 1,
        "text": "", "resolution": "", "band": 3, "unverified": unverified,
    })
}

fn gate(changes: Value) -> String {
    let mut scan = json!({
        "formatVersion": 1, "status": "clean", "findings": [], "detectors": [], "unmeasured": [],
        "notCovered": {"bands": [], "classes": [], "files": {}}, "suppressed": [], "baselined": [],
        "failOn": "info", "filesScanned": 1, "filesSkipped": 0, "notes": [],
    });
    scan.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let scan: Scan = serde_json::from_value(scan).unwrap();
    format!("{:?} {}", scan.due_status(), told(scan.gate()))
}

#[test]
fn verified_findings_at_or_above_the_grade_fail() {
    let findings = [finding("low", false), finding("high", false), finding("critical", true)];
    assert_eq!(gate(json!({})), "Clean 0 no finding in what was covered");
    assert_eq!(gate(json!({"findings": findings})), "Findings 1 2 findings");
    assert_eq!(
        gate(json!({"findings": findings, "failOn": "high", "baselined": findings})),
        "Findings 1 1 new finding of severity high or above"
    );
    assert_eq!(
        gate(json!({"findings": findings, "failOn": "critical"})),
        "Findings 0 no finding of severity critical or above in what was covered"
    );
}

#[test]
fn an_unreliable_scan_never_reads_as_clean() {
    assert_eq!(gate(json!({"unmeasured": ["no answer"]})), "Unreliable 3 no answer");
    let both = json!({"unmeasured": ["no answer"], "findings": [finding("low", false)]});
    assert_eq!(gate(both), "Findings 1 1 finding; no answer");
}

#[test]
fn a_diff_with_nothing_to_scan_says_so() {
    assert_eq!(
        gate(json!({"since": "main", "filesScanned": 0})),
        "Clean 0 nothing that a detector reads has changed since main"
    );
    assert_eq!(gate(json!({"since": "main"})), "Clean 0 no finding in what was covered");
}
