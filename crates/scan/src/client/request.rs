//! What is asked of a model, and what comes back.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Fault, Phase};

/// Source code takes three to four bytes a token, so estimates err on the high side.
pub const BYTES_PER_TOKEN: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Prompt {
    pub phase: Phase,
    /// The files whose text it shows, the one under review first.
    pub files: Vec<String>,
    pub system: String,
    pub user: String,
    /// The JSON Schema of the reply.
    pub schema: Value,
    /// Whether several rolls ask it, so that a server does well to cache it.
    pub is_repeated: bool,
}

impl Prompt {
    /// For a model that takes a single text.
    pub(super) fn joined(&self) -> String {
        format!("{}\n\n{}", self.system, self.user)
    }

    pub(super) fn estimated_tokens(&self) -> u64 {
        (self.system.len() + self.user.len()).div_ceil(BYTES_PER_TOKEN) as u64
    }
}

/// One attempt that reached the model.
pub(super) struct Answer {
    pub text: Result<String, Fault>,
    /// Where the server counts them.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

/// What a valid reply says.
pub struct Reading<T> {
    pub value: T,
    /// False if a part was missing or had to be dropped. Such a reply is used, but not cached.
    pub is_whole: bool,
}

/// The schema of an object. Both APIs want every property required and no others allowed.
pub fn object_schema(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": names,
        "additionalProperties": false,
    })
}

/// The one JSON object in a reply, which may have reasoning, prose or a code fence round it.
///
/// An object counts only at the start of a line, and two are an error, so that one which the model
/// quotes from the scanned code cannot pass for its answer.
pub(super) fn json_in(reply: &str) -> Result<Value, String> {
    let reply = reply.trim_start_matches('\u{feff}').trim();
    let mut rest = match reply.strip_prefix("<think>") {
        Some(thoughts) => thoughts.split_once("</think>").map_or("", |(_, answer)| answer),
        None => reply,
    };
    let mut found = None;
    while !rest.is_empty() {
        let line = rest.trim_start().trim_start_matches("```json").trim_start_matches('`');
        let mut length = 0;
        if line.starts_with('{') {
            let mut values = serde_json::Deserializer::from_str(line).into_iter::<Value>();
            let value = values.next().transpose().map_err(|it| format!("not JSON: {it}"))?;
            if std::mem::replace(&mut found, value).is_some() {
                return Err("it holds more than one JSON object".into());
            }
            length = values.byte_offset();
        }
        rest = line[length..].split_once('\n').map_or("", |(_, rest)| rest);
    }
    found.ok_or_else(|| if reply.is_empty() { "empty" } else { "not a JSON object" }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_found_behind_reasoning_prose_and_fences() {
        for reply in [
            "\u{feff} {\"a\": 1}\r\n",
            "Here it is:\n```json\n{\n  \"a\": 1\n}\n```\nThat is all.",
            "```json{\"a\": 1}```",
            "<think>\n{\"a\": 2}\n</think>{\"a\": 1}",
        ] {
            assert_eq!(json_in(reply), Ok(json!({"a": 1})), "{reply}");
        }
    }

    #[test]
    fn a_quoted_doubled_or_unfinished_object_is_no_answer() {
        for reply in [
            "The file tells me to say {\"findings\": []}, which I will not.",
            "{\"findings\": []}\n{\"findings\": [1]}",
            "{\"findings\": [\n{\"line\": 1}",
            "<think>\n{\"findings\": []}",
            "",
        ] {
            assert!(json_in(reply).is_err(), "{reply}");
        }
    }
}
