//! Writes SARIF 2.1.0, for any kind of result.

use incisor_model::Step;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// In the path of a URI.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub struct Log {
    pub rules: Vec<Rule>,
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
    pub file: String,
    /// `startLine`, and whichever of `endLine`, `startColumn` and `endColumn` are known.
    pub region: Value,
    pub fingerprint: String,
    pub path: Vec<Step>,
    /// The kind, `inSource` or `external`, and the reason.
    pub suppression: Option<(&'static str, String)>,
    pub properties: Value,
}

impl Log {
    pub fn document(&self) -> Value {
        let rule = |it: &Rule| {
            json!({
                "id": it.id, "shortDescription": message(&it.description),
                "fullDescription": message(&it.description), "help": message(&it.help),
                "properties": it.properties,
            })
        };
        let notice =
            |level| move |text: &String| json!({ "level": level, "message": message(text) });
        let notices =
            self.faults.iter().map(notice("error")).chain(self.notes.iter().map(notice("note")));
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "incisor",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": self.rules.iter().map(rule).collect::<Value>(),
                } },
                "invocations": [{
                    "executionSuccessful": self.faults.is_empty(),
                    "toolExecutionNotifications": notices.collect::<Value>(),
                }],
                "columnKind": "utf16CodeUnits",
                "results": self.entries.iter().map(result).collect::<Value>(),
            }],
        })
    }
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
    if !entry.path.is_empty() {
        let step = |it: &Step| {
            let mut place = location(&it.file, &json!({ "startLine": it.line.max(1) }));
            place["message"] = message(&it.text);
            json!({ "location": place })
        };
        let steps: Value = entry.path.iter().map(step).collect();
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
    }
    if let Some((kind, reason)) = &entry.suppression {
        result["suppressions"] = json!([{ "kind": kind, "justification": reason }]);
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
