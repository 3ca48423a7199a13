//! Reads and validates a file of payload cases.

use std::collections::HashMap;
use std::path::Path;

use incisor_model::{Case, Error, LineIndex, Position, Result, Ruling};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Document;

const WHAT: &str = "a list of payload cases";
const REMEDY: &str = r#"Write a JSON array of {"id", "target", "payload", "expected": "reject" or "accept", "note"}."#;

/// Other keys are the owner's business.
#[derive(Deserialize)]
#[serde(expecting = "a case, as an object")]
struct Entry<'a> {
    id: String,
    target: String,
    #[serde(borrow)]
    payload: &'a RawValue,
    expected: Ruling,
    note: String,
}

pub fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let document = Document::read(path, WHAT, REMEDY)?;
    let (entries, texts) = (document.json::<Vec<Entry>>()?, document.json::<Vec<&RawValue>>()?);
    if entries.is_empty() {
        return Err(Error::input(
            format!("{}:1:1: there are no cases", path.display()),
            "Write some, or start from `incisor payloads --starter url`.",
        ));
    }
    let index = LineIndex::new(&document.text);
    let mut lines = HashMap::new();
    let mut cases = Vec::new();
    for (Entry { id, target, payload, expected, note }, text) in entries.into_iter().zip(texts) {
        let offset = text.get().as_ptr().addr() - document.text.as_ptr().addr();
        let Position { line, column } = index.position(offset as u32);
        let place = format!("{}:{line}:{column}", path.display());
        let refuse = |why: &str, remedy| Err(Error::input(format!("{place}: {why}"), remedy));
        if !is_kebab_case(&id) {
            let remedy = "Use lower-case letters and digits, joined by single hyphens.";
            return refuse(&format!("the id `{id}` is not kebab-case"), remedy);
        }
        if let Some(first) = lines.insert(id.clone(), line) {
            let why = format!("duplicate id `{id}`, first used on line {first}");
            return refuse(&why, "Give each case an id of its own.");
        }
        if note.trim().is_empty() {
            let why = format!("the case `{id}` has an empty note");
            return refuse(&why, "Say what the payload tries, or why it is harmless.");
        }
        // JSON has raw line breaks only between its tokens.
        let payload = payload.get().replace("\r\n", " ").replace(['\r', '\n'], " ");
        cases.push(Case { id, target, payload, expected, note, place });
    }
    Ok(cases)
}

/// The ids and expectations in an earlier version of the file, which need not be valid otherwise.
pub fn past_cases(name: &str, bytes: &[u8]) -> Result<Vec<(String, Ruling)>> {
    #[derive(Deserialize)]
    struct Past {
        id: String,
        expected: Ruling,
    }
    let document = Document {
        path: Path::new(name),
        what: WHAT,
        remedy: "Compare with a commit in which the file is sound.",
        text: incisor_model::plain_text(bytes.to_vec()),
    };
    Ok(document.json::<Vec<Past>>()?.into_iter().map(|it| (it.id, it.expected)).collect())
}

fn is_kebab_case(id: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    id.split('-').all(|word| !word.is_empty() && word.bytes().all(is_plain))
}
