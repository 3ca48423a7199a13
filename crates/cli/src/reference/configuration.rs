//! The page of config keys, from the declarations that the reader uses.

use super::{quoted, table};
use crate::config::keys::{Absent, FILE, Key, Section, Shape};

const INTRODUCTION: &str = r#"# Configuration

incisor needs no configuration. To change a default, put a file named `incisor.toml` in the
[project's root](../mutate/running.md#the-projects-root). This one mutates `src` without its generated
code, and passes at a score of 80:

```toml
[mutate]
include = ["src/**"]
exclude = ["src/generated/**"]
break = 80
```

A flag outranks the key that it stands for. An unknown key is an error, which suggests the nearest
known one. Where a key takes a list, a lone value counts as a list of one.

## Checking the file in an editor

[`incisor.schema.json`](incisor.schema.json) is a JSON schema of this file. Copy it into your project.
An editor that uses Taplo then completes and checks the keys, if `incisor.toml` starts with this line:

```toml
#:schema ./incisor.schema.json
```

The schema knows each key's type, range and choices, in their usual spelling. incisor also takes a
choice in another letter case, and checks what the schema does not, such as whether a glob is valid.

"#;

pub fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for key in FILE.keys() {
        page += &match key.shape {
            Shape::Table(section) => describe(&format!("[{}]", key.name), key.name, section),
            Shape::Tables(section) => describe(&format!("[[{}]]", key.name), key.name, section),
            _ => panic!("`{}` is outside any table", key.name),
        };
    }
    page
}

fn describe(header: &str, name: &str, section: &Section) -> String {
    let (mut rows, mut inner) = (Vec::new(), Vec::new());
    for key in section.keys() {
        match key.shape {
            Shape::Table(section) => inner.push((format!("[{name}.{}]", key.name), section)),
            _ => rows.push(row(key)),
        }
    }
    let mut text = format!("## `{header}`\n\n{}\n\n", section.about);
    text += &table(["Key, with an example", "Takes", "Default", "Meaning"], rows);
    for alike in inner.chunk_by(|(_, a), (_, b)| a.about == b.about) {
        let (headers, section) = (quoted(alike.iter().map(|(header, _)| header)), alike[0].1);
        let keys = quoted(section.keys().map(|key| key.name));
        text += &format!("### {headers}\n\n{}\nIts keys are {keys}.\n\n", section.about);
    }
    text
}

fn row(key: &Key) -> [String; 4] {
    let default = match key.absent {
        Absent::Required => "required".to_owned(),
        Absent::Is(value) => quoted([value]),
        Absent::Means(words) => words.to_owned(),
    };
    let example = key.example.split(" # ").next().unwrap_or_default();
    [format!("`{} = {example}`", key.name), takes(&key.shape), default, key.meaning.to_owned()]
}

fn takes(shape: &Shape) -> String {
    const MOST_CHOICES_SHOWN: usize = 10;
    let bounds = |range: &std::ops::RangeInclusive<f64>| match range.end().is_finite() {
        true => format!("from {} to {}", range.start(), range.end()),
        false => format!("from {}", range.start()),
    };
    match shape {
        Shape::Flag => "`true` or `false`".into(),
        Shape::Text => "text".into(),
        Shape::Number(range) => format!("a number {}", bounds(range)),
        Shape::Integer(range) => format!("a whole number {}", bounds(range)),
        Shape::Choice(names) if names().len() > MOST_CHOICES_SHOWN => "names".into(),
        Shape::Choice(names) => quoted(names()),
        Shape::Either(first, second) => format!("{}, or {}", takes(first), takes(second)),
        Shape::List(item) => format!("a list of {}", takes(item)),
        Shape::Words => "a program and its arguments".into(),
        Shape::Map | Shape::Table(_) | Shape::Tables(_) => "a table".into(),
    }
}
