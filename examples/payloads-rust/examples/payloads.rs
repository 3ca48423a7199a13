//! Answers `incisor payloads`: one JSON document a line, on stdin and stdout.

use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", json!({ "targets": ["path"] }));
    for line in std::io::stdin().lines() {
        let case: Value = serde_json::from_str(&line?)?;
        let answer = match (case["target"].as_str(), case["payload"].as_str()) {
            (Some("path"), Some(name)) => {
                json!({ "id": case["id"], "rejected": !uploads::stays_inside(name) })
            }
            _ => json!({ "id": case["id"], "error": "the payload is not a string" }),
        };
        println!("{answer}");
    }
    Ok(())
}
