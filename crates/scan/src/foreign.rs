//! Reads findings that another program made: SARIF, or incisor's own JSON.

mod sarif;

use incisor_model::Severity;
use serde_json::Value;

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
        runs.iter().try_for_each(|run| sarif::read_run(run, &mut foreign))?;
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

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
