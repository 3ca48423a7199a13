//! The request and response bodies of the OpenAI and Anthropic APIs.

use serde_json::{Value, json};

use super::request::Answer;
use super::{Api, Fault, Model, Prompt, Server};

/// What a server accepts. Compatible servers differ, and say so by rejecting a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Dialect {
    format: Format,
    limit_key: &'static str,
    has_temperature: bool,
    has_system_role: bool,
    has_prompt_cache: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    Schema,
    AnyJson,
    Text,
}

impl Dialect {
    pub fn first(server: &Server) -> Self {
        // OpenAI has deprecated `max_tokens`, but some servers ignore its successor in silence.
        let is_openai = server.api == Api::OpenAi && server.is_maker();
        let limit_key = if is_openai { "max_completion_tokens" } else { "max_tokens" };
        Self {
            format: Format::Schema,
            limit_key,
            has_temperature: true,
            has_system_role: true,
            has_prompt_cache: true,
        }
    }

    /// The dialect that avoids what `complaint` names, if there is one.
    pub fn without(self, api: Api, complaint: &str) -> Option<Self> {
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let formats = ["response_format", "output_config", "schema", "json_object", "structured"];
        let is_openai = api == Api::OpenAi;
        if !is_openai && self.has_prompt_cache && names(&["cache_control"]) {
            Some(Self { has_prompt_cache: false, ..self })
        } else if self.format != Format::Text && names(&formats) {
            let has_json_mode = is_openai && self.format == Format::Schema;
            let format = if has_json_mode { Format::AnyJson } else { Format::Text };
            Some(Self { format, ..self })
        } else if is_openai && self.limit_key == "max_tokens" && names(&["max_completion_tokens"]) {
            Some(Self { limit_key: "max_completion_tokens", ..self })
        } else if self.has_temperature && names(&["temperature"]) {
            Some(Self { has_temperature: false, ..self })
        } else if is_openai && self.has_system_role && names(&["system", "roles must"]) {
            Some(Self { has_system_role: false, ..self })
        } else {
            None
        }
    }
}

/// Takes the address with or without its last parts, and keeps a query.
pub(super) fn address(server: &Server) -> String {
    let (base, query) = server.url.split_at(server.url.find('?').unwrap_or(server.url.len()));
    let route = match server.api {
        Api::OpenAi => "/chat/completions",
        Api::Anthropic => "/messages",
    };
    let base = base.trim_end_matches('/').trim_end_matches(route);
    let lacks_version = match server.api {
        Api::OpenAi => base.matches('/').count() == 2,
        Api::Anthropic => !base.ends_with("/v1"),
    };
    format!("{base}{}{route}{query}", if lacks_version { "/v1" } else { "" })
}

pub(super) fn headers(api: Api, key: Option<&str>) -> Vec<(&'static str, String)> {
    let mut headers = vec![("content-type", "application/json".to_owned())];
    match api {
        Api::OpenAi => headers.extend(key.map(|key| ("authorization", format!("Bearer {key}")))),
        Api::Anthropic => {
            headers.push(("anthropic-version", "2023-06-01".into()));
            headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        }
    }
    headers
}

pub(super) fn body(server: &Server, model: &Model, dialect: Dialect, prompt: &Prompt) -> Value {
    let message = |role: &str, content: &str| json!({"role": role, "content": content});
    let mut body = json!({"model": server.name, dialect.limit_key: model.limits.output_tokens});
    if let Some(temperature) = model.temperature.filter(|_| dialect.has_temperature) {
        body["temperature"] = temperature.into();
    }
    body["messages"] = match (server.api, dialect.has_system_role) {
        (Api::Anthropic, _) => {
            body["system"] = prompt.system.as_str().into();
            let mut question = message("user", &prompt.user);
            // Writing to the cache costs a quarter more, so it pays only if a roll reads it.
            if prompt.is_repeated && dialect.has_prompt_cache {
                let mark = json!({"type": "ephemeral"});
                question["content"] =
                    json!([{"type": "text", "text": prompt.user, "cache_control": mark}]);
            }
            json!([question])
        }
        (_, true) => json!([message("system", &prompt.system), message("user", &prompt.user)]),
        (_, false) => json!([message("user", &prompt.joined())]),
    };
    let schema = &prompt.schema;
    match (server.api, dialect.format) {
        (_, Format::Text) => {}
        (Api::Anthropic, _) => {
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
        }
        (_, Format::Schema) => {
            let named = json!({"name": "reply", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": named});
        }
        (_, Format::AnyJson) => body["response_format"] = json!({"type": "json_object"}),
    }
    body
}

pub(super) fn answer(api: Api, body: &Value) -> Answer {
    let (content, stop, counts) = match api {
        Api::OpenAi => {
            let choice = &body["choices"][0];
            let counts = ["prompt_tokens", "completion_tokens"];
            (&choice["message"]["content"], &choice["finish_reason"], counts)
        }
        Api::Anthropic => {
            (&body["content"], &body["stop_reason"], ["input_tokens", "output_tokens"])
        }
    };
    let refusal = body["choices"][0]["message"]["refusal"].as_str().filter(|it| !it.is_empty());
    let text = match (refusal, stop.as_str().unwrap_or_default()) {
        (Some(words), _) => Err(Fault::Refused(words.into())),
        (_, "length" | "max_tokens" | "model_context_window_exceeded") => Err(Fault::CutOff),
        (_, stop @ ("refusal" | "content_filter")) => {
            Err(Fault::Refused(format!("the model stopped with `{stop}`")))
        }
        (_, stop @ ("error" | "abort" | "pause_turn" | "schema_enforcement_failed")) => {
            Err(Fault::Invalid(format!("the model stopped with `{stop}`")))
        }
        _ => text_of(content).ok_or_else(|| match complaint(body) {
            Some(why) => Fault::Busy { why: format!("the server says: {why}"), wait: None },
            None => Fault::Invalid(format!("not a response of the {} API", api.name())),
        }),
    };
    let count = |key: &str| body["usage"][key].as_u64();
    let [input, output] = counts.map(count);
    // Anthropic's count leaves out what went to or came from its cache.
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    let cached = cached.into_iter().flatten().filter(|_| api == Api::Anthropic);
    let input_tokens = input.map(|input| cached.fold(input, u64::saturating_add));
    Answer { text, input_tokens, output_tokens: output }
}

/// A string, or a list of blocks among which some hold reasoning.
fn text_of(content: &Value) -> Option<String> {
    let Some(blocks) = content.as_array() else { return content.as_str().map(Into::into) };
    let texts = blocks.iter().filter(|block| block["type"] == "text");
    Some(texts.filter_map(|block| block["text"].as_str()).collect())
}

/// The message of an error response.
pub(super) fn complaint(body: &Value) -> Option<&str> {
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
    places.into_iter().find_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_from_any_usual_spelling() {
        for (api, given, wanted) in [
            (Api::OpenAi, "http://h:1", "http://h:1/v1/chat/completions"),
            (Api::OpenAi, "http://h/v1/", "http://h/v1/chat/completions"),
            (Api::OpenAi, "http://h/a/chat/completions?v=1", "http://h/a/chat/completions?v=1"),
            (Api::Anthropic, "http://h/proxy", "http://h/proxy/v1/messages"),
            (Api::Anthropic, "http://h/v1/messages", "http://h/v1/messages"),
        ] {
            let (name, key_env, headers, headers_env) = Default::default();
            let server = Server { api, url: given.into(), name, key_env, headers, headers_env };
            assert_eq!(address(&server), wanted);
        }
    }
}
