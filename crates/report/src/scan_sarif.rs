//! A scan as SARIF.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use incisor_model::{DetectorState, Finding, Scan, Severity, Step, counted};
use serde_json::{Value, json};

use crate::sarif::{Entry, Log, Rule};

/// What a log needs to know beside the scan's result.
pub struct ScanContext {
    /// The project's folder within its repository: empty, or ending in `/`.
    pub prefix: String,
    /// The paths, bands and detectors that the scan was limited to.
    pub limits: Vec<String>,
    /// Each detector's own severity and resolution, by its id.
    pub defaults: BTreeMap<String, (Severity, String)>,
}

pub fn scan_sarif(scan: &Scan, context: &ScanContext) -> Value {
    let mut findings: Vec<_> = scan.findings.iter().collect();
    findings.sort_by_key(|finding| (Reverse(finding.severity), finding.unverified));
    let (mut rules, mut entries) = (BTreeMap::new(), Vec::new());
    for finding in findings {
        let rule = rule(finding, context);
        entries.push(entry(finding, &rule, &context.prefix));
        rules.entry(rule.id.clone()).or_insert(rule);
    }

    let (mut faults, mut notes) = (scan.unmeasured.clone(), scan.notes.clone());
    for row in &scan.detectors {
        let list = if row.state == DetectorState::Unreliable { &mut faults } else { &mut notes };
        list.extend(row.reason.iter().map(|reason| format!("{}: {reason}", row.id)));
    }
    notes.extend(scan.not_covered.classes.iter().map(|it| format!("Not covered: {}", it.name)));
    // Code scanning ignores `suppressions`, and would open an alert for each.
    let accepted = (scan.suppressed.len() + scan.baselined.len()) as u64;
    notes.extend(
        (accepted > 0).then(|| format!("Not listed: {}", counted(accepted, "accepted finding"))),
    );
    let category = ["scan".into(), context.prefix.clone(), context.limits.join(",")].into();
    Log { category, rules: rules.into_values().collect(), entries, faults, notes }.document()
}

/// Code scanning takes an alert's severity from its rule, so each severity has its own.
fn rule(finding: &Finding, context: &ScanContext) -> Rule {
    let default = context.defaults.get(&finding.id);
    let id = match default {
        Some((severity, _)) if *severity == finding.severity => finding.id.clone(),
        _ => format!("{}/{}", finding.id, finding.severity.name()),
    };
    let weakness = finding.cwe.iter().map(|cwe| format!("external/cwe/{}", cwe.to_lowercase()));
    let tags: Vec<_> = [finding.domain.clone()].into_iter().chain(weakness).collect();
    let mut properties = json!({ "tags": tags });
    if finding.domain == "security" {
        properties["security-severity"] =
            ["0.1", "2.0", "5.5", "8.0", "9.5"][finding.severity as usize].into();
    }
    let help = default.map_or(&finding.resolution, |(_, resolution)| resolution).clone();
    Rule { id, description: finding.id.replace('-', " "), help, properties }
}

fn entry(finding: &Finding, rule: &Rule, prefix: &str) -> Entry {
    let first = finding.line.max(1);
    let from_top = |step: &Step| Step { file: format!("{prefix}{}", step.file), ..step.clone() };
    Entry {
        rule: rule.id.clone(),
        level: match finding.severity {
            Severity::Info | Severity::Low => "note",
            Severity::Medium => "warning",
            Severity::High | Severity::Critical => "error",
        },
        message: match finding.resolution == rule.help {
            true => finding.text.clone(),
            false => format!("{}\n{}", finding.text, finding.resolution),
        },
        file: format!("{prefix}{}", finding.file),
        region: json!({ "startLine": first, "endLine": finding.end_line.unwrap_or(first).max(first) }),
        fingerprint: finding.fingerprint.clone(),
        path: finding.steps().iter().map(from_top).collect(),
        properties: json!({
            "class": finding.class, "severity": finding.severity, "band": finding.band,
            "resolution": finding.resolution, "unverified": finding.unverified,
        }),
    }
}
