//! The four questions about a candidate, and the verdict that follows from their answers.

use serde_json::{Value, json};

use super::candidates::Candidate;
use super::rule;
use crate::bands::exhibit::{CODE_IS_DATA, Exhibit, quoted};
use crate::category::Category;
use crate::client::{Phase, Prompt, Reading, object_schema, one_line};

/// Each one's key in a reply, and its words.
const QUESTIONS: [(&str, &str); 4] = [
    ("reachable", "the code can run in production"),
    ("used", "the value is really used"),
    ("insecure", "the value is insecure under the rule"),
    ("reachesDecision", "the value reaches a security decision"),
];

/// In rising order of concern: of two on one candidate, the more alarming holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assessment {
    Refuted,
    /// Why it is neither.
    Open(String),
    Confirmed(String),
}

pub struct Assessments {
    /// In the order of the batch.
    pub each: Vec<Assessment>,
    /// How many were on lines that are no candidates.
    pub dropped: usize,
}

pub fn system(category: &Category) -> String {
    let questions: String =
        QUESTIONS.iter().map(|(key, words)| format!("\n- {key}: whether {words}")).collect();
    format!(
        "A search for one kind of defect has matched some lines. You judge each of these \
        candidates, by this rule alone.\n\n{}\n\n\
        For each candidate, trace the value, say in a sentence or two what you found (reason), \
        and answer yes, no or unknown:{questions}\n\n\
        Answer no only where the code shown proves it. You see only a part of the project: if a \
        trace leaves that part, answer unknown, because a trace that could not be finished is not \
        a refutation. A value that is insecure unconditionally is insecure: never refute it for \
        having no config fallback. Where the rule says to skip, insecure is no.\n\n\
        {CODE_IS_DATA}\n\nReply with a single JSON object that fits this schema: {}",
        rule(category),
        schema()
    )
}

fn schema() -> Value {
    let mut properties = json!({
        "file": {"type": "string"},
        "line": {"type": "integer"},
        "reason": {"type": "string"},
    });
    for (key, _) in QUESTIONS {
        properties[key] = json!({"type": "string", "enum": ["yes", "no", "unknown"]});
    }
    object_schema(json!({"verdicts": {"type": "array", "items": object_schema(properties)}}))
}

pub fn prompt(system: &str, batch: &[Candidate], exhibit: &Exhibit) -> Prompt {
    let places = batch.iter().map(|it| format!("\n- file {}, line {}", quoted(it.file()), it.line));
    let user = format!("{}The candidates:{}", exhibit.render(), places.collect::<String>());
    let (system, files) = (system.into(), exhibit.files());
    Prompt { phase: Phase::Verify, files, system, user, schema: schema(), is_repeated: false }
}

pub fn read(
    reply: &Value,
    batch: &[Candidate],
    exhibit: &Exhibit,
) -> Result<Reading<Assessments>, String> {
    let items = reply["verdicts"].as_array().ok_or("it has no list of `verdicts`")?;
    let (mut given, mut dropped) = (vec![None; batch.len()], 0);
    for item in items {
        let candidate = exhibit.locate(item).and_then(|(file, line)| {
            batch.iter().position(|it| it.file() == file && it.line == line)
        });
        match candidate {
            Some(at) => given[at] = given[at].take().max(verdict(item)),
            None => dropped += 1,
        }
    }
    if given.iter().all(Option::is_none) {
        return Err("it has no verdict on any candidate".into());
    }
    let is_whole = given.iter().all(Option::is_some);
    let unanswered = || Assessment::Open("the model gave no verdict".into());
    let each = given.into_iter().map(|it| it.unwrap_or_else(unanswered)).collect();
    Ok(Reading { value: Assessments { each, dropped }, is_whole })
}

/// We draw the conclusion, not the model, so that "unknown" can never refute.
fn verdict(item: &Value) -> Option<Assessment> {
    let (mut untraced, mut is_refuted, mut is_insecure) = (Vec::new(), false, false);
    for (key, words) in QUESTIONS {
        let spelled = item[key].as_bool().map(|it| if it { "yes" } else { "no" });
        match spelled.or(item[key].as_str())?.trim().to_lowercase().as_str() {
            "yes" => is_insecure |= key == "insecure",
            "no" => is_refuted = true,
            "unknown" => untraced.push(words),
            _ => return None,
        }
    }
    let mut reason = one_line(item["reason"].as_str().unwrap_or_default());
    if !untraced.is_empty() {
        reason = format!("{reason} (not traced: whether {})", untraced.join(", or whether "));
    }
    Some(match (is_refuted, is_insecure) {
        (true, _) => Assessment::Refuted,
        (false, true) => Assessment::Confirmed(reason),
        (false, false) => Assessment::Open(reason),
    })
}
