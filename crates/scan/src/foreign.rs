//! Reads findings that another program made: SARIF, or incisor's own JSON.

use incisor_model::Severity;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::taxonomy::cwe_number;

#[derive(Debug, Default)]
pub struct Foreign {
    pub findings: Vec<Reported>,
    /// What the tool itself says went wrong.
    pub faults: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Reported {
    /// As the tool wrote it, but a path and not a URI.
    pub file: String,
    pub line: u32,
    pub end_line: Option<u32>,
    pub text: String,
    pub rule: Option<String>,
    pub class: Option<String>,
    pub cwe: Vec<u32>,
    pub severity: Option<Severity>,
    pub resolution: Option<String>,
}

/// Takes a SARIF log, the document of `incisor scan --json`, or a bare list of findings.
pub fn read_foreign(document: &Value) -> Result<Foreign, String> {
    let mut foreign = Foreign::default();
    if let Some(runs) = document["runs"].as_array().filter(|it| !it.is_empty()) {
        runs.iter().try_for_each(|run| read_run(run, &mut foreign))?;
        return Ok(foreign);
    }
    let list = document.as_array().or(document["findings"].as_array());
    for (at, it) in
        list.ok_or("it is neither SARIF with a run nor a list of findings")?.iter().enumerate()
    {
        let has = [
            ("file", it["file"].is_string()),
            ("line", number(&it["line"]).is_some()),
            ("text", it["text"].is_string() || it["message"].is_string()),
        ];
        if let Some((key, _)) = has.iter().find(|(_, has)| !has) {
            return Err(format!("finding {} has no `{key}`", at + 1));
        }
        foreign.findings.push(read_listed(it));
    }
    if document["status"] == "unreliable" || items(&document["unmeasured"]).next().is_some() {
        foreign.faults.push("it calls its own result unreliable".into());
    }
    Ok(foreign)
}

/// One finding in incisor's form. What it lacks is left empty.
pub fn read_listed(it: &Value) -> Reported {
    Reported {
        file: text(&it["file"]).unwrap_or_default(),
        line: number(&it["line"]).unwrap_or_default(),
        end_line: number(&it["endLine"]),
        text: text(&it["text"]).or(text(&it["message"])).unwrap_or_default(),
        rule: text(&it["id"]),
        class: text(&it["class"]),
        cwe: Vec::new(),
        severity: it["severity"].as_str().and_then(Severity::parse),
        resolution: text(&it["resolution"]),
    }
}

/// Semgrep and CodeQL name them in tags, and others in `cwe`.
fn weaknesses(item: &Value) -> impl Iterator<Item = u32> {
    let properties = &item["properties"];
    let names =
        items(&properties["tags"]).chain(items(&properties["cwe"])).chain([&properties["cwe"]]);
    names
        .filter_map(Value::as_str)
        .filter(|it| !it.starts_with(char::is_numeric))
        .filter_map(cwe_number)
}

fn read_run(run: &Value, foreign: &mut Foreign) -> Result<(), String> {
    for invocation in items(&run["invocations"]) {
        let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
        let notices = lists.iter().flat_map(|key| items(&invocation[key]));
        // A file that a tool could not parse is often only a warning to it.
        let grave = notices.filter(|it| it["level"] != "note" && it["level"] != "none");
        foreign
            .faults
            .extend(grave.map(|it| text(&it["message"]["text"]).unwrap_or("an error".into())));
        if invocation["executionSuccessful"] == false && foreign.faults.is_empty() {
            foreign.faults.push("it says that it did not succeed".into());
        }
    }
    // In SARIF, absent results mean that the tool did not get as far as looking.
    for result in run["results"].as_array().ok_or("a SARIF run has no `results`")? {
        let is_accepted = |it: &Value| it["status"].is_null() || it["status"] == "accepted";
        if matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
            || result["baselineState"] == "absent"
            || items(&result["suppressions"]).any(is_accepted)
        {
            continue;
        }
        match read_result(run, result) {
            Some(finding) => foreign.findings.push(finding),
            None => foreign.faults.push(format!("a result names no file: {}", result["message"])),
        }
    }
    Ok(())
}

fn read_result(run: &Value, result: &Value) -> Option<Reported> {
    let index = |it: &Value| it.as_u64().map_or(usize::MAX, |it| it as usize);
    let rules = &run["tool"]["driver"]["rules"];
    let id = text(&result["ruleId"]).or(text(&result["rule"]["id"]));
    let rule = items(rules).find(|it| it["id"].as_str() == id.as_deref());
    let rule = rule.unwrap_or(&rules[index(&result["ruleIndex"])]);
    let id = id.or(text(&rule["id"]));

    let place = &result["locations"][0]["physicalLocation"];
    let mut artifact = &place["artifactLocation"];
    if artifact["uri"].is_null() {
        artifact = &run["artifacts"][index(&artifact["index"])]["location"];
    }
    let uri = artifact["uri"].as_str()?;
    let base =
        artifact["uriBaseId"].as_str().and_then(|it| run["originalUriBaseIds"][it]["uri"].as_str());
    let base = base.filter(|_| !uri.starts_with("file:") && !uri.starts_with('/'));
    let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
    Some(Reported {
        file: path_of(&format!("{}{uri}", base.unwrap_or_default())),
        line: number(&place["region"]["startLine"]).unwrap_or(1),
        end_line: number(&place["region"]["endLine"]),
        text: (text(&result["message"]["text"]).or(text(&rule["shortDescription"]["text"])))
            .or(id.clone())
            .unwrap_or_default(),
        rule: id,
        class: text(&result["properties"]["class"]),
        cwe: weaknesses(result).chain(weaknesses(rule)).collect(),
        severity: result["properties"]["severity"].as_str().or(level).and_then(Severity::parse),
        resolution: None,
    })
}

fn path_of(uri: &str) -> String {
    let path = ["file://localhost", "file://", "file:"].iter().find_map(|it| uri.strip_prefix(it));
    percent_decode_str(path.unwrap_or(uri)).decode_utf8_lossy().into_owned()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
