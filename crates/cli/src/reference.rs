//! Generates the manual's reference pages and the config's JSON schema, and holds the committed
//! files to them.

mod commands;
mod configuration;
mod operators;
mod rules;
mod schema;

use std::path::{Path, PathBuf};
use std::{env, fs};

const REGENERATE: &str = "REGENERATE=1 cargo test --workspace --bin incisor reference";

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")
}

/// A Markdown table, and the empty line after it.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut text = format!("| {} |\n|{}\n", head.join(" | "), "---|".repeat(N));
    for row in rows {
        text += &format!("| {} |\n", row.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
    text + "\n"
}

/// Each word as code, with commas between them.
fn quoted(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| format!("`{}`", word.as_ref())).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_reference_is_up_to_date() {
    let page = |text: String| {
        format!("<!-- Generated from the code. To update it: {REGENERATE} -->\n\n{}\n", text.trim())
    };
    let mut stale = Vec::new();
    for (name, text) in [
        ("commands.md", page(commands::page())),
        ("configuration.md", page(configuration::page())),
        ("operators.md", page(operators::page())),
        ("rules.md", page(rules::page())),
        ("incisor.schema.json", format!("{:#}\n", schema::document())),
    ] {
        let path = docs().join("reference").join(name);
        if env::var_os("REGENERATE").is_some() {
            fs::write(&path, &text).unwrap();
        }
        if fs::read_to_string(&path).ok() != Some(text) {
            stale.push(name);
        }
    }
    assert!(stale.is_empty(), "out of date in docs/reference: {stale:?}\nRun: {REGENERATE}");
}
