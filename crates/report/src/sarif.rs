//! Writes SARIF 2.1.0, for any kind of result, as GitHub's code scanning reads it.

use std::collections::{BTreeSet, HashSet};

use incisor_model::Step;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// In the path of a URI.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// Code scanning keeps this many results of a run, and rejects a log with five times as many.
pub const MOST_RESULTS: usize = 5000;
/// Likewise for the steps of one result.
const MOST_STEPS: usize = 1000;

pub struct Log {
    /// What was measured. An upload replaces the earlier one of its category, and closes its alerts.
    pub category: Vec<String>,
    pub rules: Vec<Rule>,
    /// The gravest first.
    pub entries: Vec<Entry>,
    /// Why the run is incomplete. With any, it is marked as not successful.
    pub faults: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Rule {
    pub id: String,
    pub description: String,
    pub help: String,
    pub properties: Value,
}

pub struct Entry {
    pub rule: String,
    /// `error`, `warning` or `note`.
    pub level: &'static str,
    pub message: String,
    /// From the top of the repository, as are the files of `path`.
    pub file: String,
    /// `startLine`, and whichever of `endLine`, `startColumn` and `endColumn` are known.
    pub region: Value,
    pub fingerprint: String,
    pub path: Vec<Step>,
    pub properties: Value,
}

impl Log {
    pub fn document(&self) -> Value {
        let (kept, left_out) = self.entries.split_at(self.entries.len().min(MOST_RESULTS));
        let overflow = (!left_out.is_empty()).then(|| {
            let count = self.entries.len();
            format!("Only the gravest {MOST_RESULTS} of {count} results are listed")
        });
        let notice =
            |level| move |text: &String| json!({ "level": level, "message": message(text) });
        let notices = (self.faults.iter().map(notice("error")))
            .chain(overflow.iter().map(notice("warning")))
            .chain(self.notes.iter().map(notice("note")));
        let in_use: BTreeSet<_> = kept.iter().map(|entry| &entry.rule).collect();
        let rules = self.rules.iter().filter(|rule| in_use.contains(&rule.id));
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "incisor",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules.map(descriptor).collect::<Value>(),
                } },
                "automationDetails": { "id": self.automation_id() },
                "invocations": [{
                    "executionSuccessful": self.faults.is_empty(),
                    "toolExecutionNotifications": notices.collect::<Value>(),
                }],
                "columnKind": "utf16CodeUnits",
                "results": results(kept),
            }],
        })
    }

    /// The category is what stands before the last `/`.
    fn automation_id(&self) -> String {
        let parts = self.category.iter().map(|part| part.trim_matches('/'));
        parts.filter(|part| !part.is_empty()).fold("incisor/".into(), |id, part| id + part + "/")
    }
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id, "shortDescription": message(&rule.description),
        "fullDescription": message(&rule.description), "help": message(&rule.help),
        "properties": rule.properties,
    })
}

fn results(entries: &[Entry]) -> Value {
    let mut places = HashSet::new();
    let mut results = Vec::new();
    for entry in entries {
        let mut result = result(entry);
        // The uploader hashes the line, which would make one alert of a rule's results on it.
        if !places.insert((&entry.rule, &entry.file, entry.region["startLine"].as_u64())) {
            result["partialFingerprints"]["primaryLocationLineHash"] = json!(entry.fingerprint);
        }
        results.push(result);
    }
    results.into()
}

fn result(entry: &Entry) -> Value {
    let mut result = json!({
        "ruleId": entry.rule,
        "level": entry.level,
        "message": message(&entry.message),
        "locations": [location(&entry.file, &entry.region)],
        "partialFingerprints": { "incisor/v1": entry.fingerprint },
        "properties": entry.properties,
    });
    if let Some((last, earlier)) = entry.path.split_last() {
        let step = |step: &Step| {
            let mut place = location(&step.file, &json!({ "startLine": step.line.max(1) }));
            place["message"] = message(&step.text);
            json!({ "location": place })
        };
        let steps: Value = earlier.iter().take(MOST_STEPS - 1).chain([last]).map(step).collect();
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
    }
    result
}

fn location(file: &str, region: &Value) -> Value {
    let uri = utf8_percent_encode(file, ESCAPED).to_string();
    let artifact = json!({ "uri": uri, "uriBaseId": "%SRCROOT%" });
    json!({ "physicalLocation": { "artifactLocation": artifact, "region": region } })
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(line: usize) -> Entry {
        Entry {
            rule: "a".into(),
            level: "error",
            message: "M".into(),
            file: "a.js".into(),
            region: json!({ "startLine": line }),
            fingerprint: format!("f{line}"),
            path: Vec::new(),
            properties: json!({}),
        }
    }

    fn run_of(entries: Vec<Entry>) -> Value {
        let (category, rules, faults, notes) = Default::default();
        Log { category, rules, entries, faults, notes }.document()["runs"][0].take()
    }

    #[test]
    fn results_and_steps_past_the_limits_are_left_out_and_the_log_says_so() {
        let mut entries: Vec<_> = (1..=MOST_RESULTS + 1).map(entry).collect();
        let step = |line| Step { file: "a.js".into(), line, text: line.to_string() };
        entries[0].path = (1..=2000).map(step).collect();
        let run = run_of(entries);
        assert_eq!(run["results"].as_array().unwrap().len(), MOST_RESULTS);
        let notice = &run["invocations"][0]["toolExecutionNotifications"][0];
        assert_eq!(notice["message"]["text"], "Only the gravest 5000 of 5001 results are listed");
        let steps = &run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"];
        assert_eq!(steps[MOST_STEPS - 1]["location"]["message"]["text"], "2000");
    }

    #[test]
    fn two_results_of_a_rule_on_one_line_stay_two_alerts() {
        let run = run_of([1, 1, 2].map(entry).into());
        let hashes = [0, 1, 2].map(|at| {
            run["results"][at]["partialFingerprints"]["primaryLocationLineHash"].as_str()
        });
        assert_eq!(hashes, [None, Some("f1"), None]);
    }
}
