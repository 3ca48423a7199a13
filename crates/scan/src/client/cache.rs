//! Valid replies, kept in `.incisor/replies/` so that unchanged code is not paid for twice.

use std::path::{Path, PathBuf};

use incisor_host::{output_dir, write_atomically};
use serde_json::{Value, json};

use super::{Endpoint, Model, Prompt};

/// Part of every name too, so that no version meets the entries of another.
const VERSION: u32 = 1;
/// In tokens: the smallest context that a server has by default.
const FITS_ANY_SERVER: u64 = 2048;

pub(super) struct Entry<'a> {
    root: &'a Path,
    name: PathBuf,
    /// An entry that lacks `checked` may then answer only a part of the prompt.
    needs_check: bool,
}

impl<'a> Entry<'a> {
    /// Each roll has its own, or the later ones would only repeat the first.
    pub fn new(root: &'a Path, model: &Model, prompt: &Prompt, roll: u32) -> Self {
        let who = match &model.endpoint {
            Endpoint::Server(server) => json!([server.api.name(), server.url, server.name]),
            Endpoint::Command(words) => json!({"command": words}),
        };
        let Prompt { system, user, schema, .. } = prompt;
        let key = json!([VERSION, who, model.temperature, system, user, schema, roll]);
        let name = format!("replies/{}.json", blake3::hash(key.to_string().as_bytes()));
        let needs_check = model.may_truncate() && prompt.estimated_tokens() > FITS_ANY_SERVER;
        Self { root, name: name.into(), needs_check }
    }

    /// A damaged entry is no entry.
    pub fn read(&self) -> Option<Value> {
        let bytes = std::fs::read(self.root.join(".incisor").join(&self.name)).ok()?;
        let entry: Value = serde_json::from_slice(&bytes).ok()?;
        let is_sound = !self.needs_check || entry["checked"] == true;
        entry.get("reply").filter(|_| entry["version"] == VERSION && is_sound).cloned()
    }

    /// A reply that cannot be stored is merely asked for again next time.
    pub fn write(&self, reply: &Value) {
        let entry = json!({"version": VERSION, "checked": true, "reply": reply}).to_string();
        let _ = output_dir(self.root)
            .and_then(|dir| write_atomically(&dir.join(&self.name), entry.as_bytes()));
    }
}
