//! The JSON schema of `incisor.toml`, and the proof that it and the reader agree.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::config::Config;
use crate::config::keys::{Absent, FILE, Key, MUTATE, Section, Shape};

pub fn document() -> Value {
    let mut head =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "incisor.toml" });
    head.as_object_mut().unwrap().append(of_section(&FILE).as_object_mut().unwrap());
    head
}

fn of_section(section: &Section) -> Value {
    let properties: Map<_, _> = section.keys().map(|key| (key.name.into(), of_key(key))).collect();
    let mut schema = json!({
        "description": without_links(section.about),
        "type": "object",
        "additionalProperties": false,
        "properties": properties,
    });
    let required: Vec<_> = required(section).map(|key| key.name).collect();
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

fn required(section: &Section) -> impl Iterator<Item = &'static Key> {
    section.keys().filter(|key| matches!(key.absent, Absent::Required))
}

fn of_key(key: &Key) -> Value {
    let mut schema = of_shape(&key.shape);
    if !key.meaning.is_empty() {
        schema["description"] = json!(without_links(key.meaning));
    }
    if let Absent::Is(value) = key.absent {
        schema["default"] = literal(value);
    }
    schema
}

fn of_shape(shape: &Shape) -> Value {
    let bounded = |kind, range: &RangeInclusive<f64>| match range.end().is_finite() {
        true => json!({ "type": kind, "minimum": range.start(), "maximum": range.end() }),
        false => json!({ "type": kind, "minimum": range.start() }),
    };
    let array = |item| json!({ "type": "array", "items": item });
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Text => json!({ "type": "string" }),
        Shape::Number(range) => bounded("number", range),
        Shape::Integer(range) => bounded("integer", range),
        Shape::Choice(names) => json!({ "enum": names() }),
        Shape::Either(first, second) => json!({ "anyOf": [of_shape(first), of_shape(second)] }),
        Shape::List(item) => json!({ "anyOf": [array(of_shape(item)), of_shape(item)] }),
        Shape::Words => array(of_shape(&Shape::Text)),
        Shape::Map => json!({ "type": "object", "additionalProperties": of_shape(&Shape::Text) }),
        Shape::Table(section) => of_section(section),
        Shape::Tables(section) => array(of_section(section)),
    }
}

/// The manual's links lead nowhere from an editor's tooltip.
fn without_links(markdown: &str) -> String {
    let Some((before, rest)) = markdown.split_once("](") else { return markdown.to_owned() };
    let (start, label) = before.rsplit_once('[').unwrap();
    format!("{start}{label}{}", without_links(rest.split_once(')').unwrap().1))
}

fn literal(toml: &str) -> Value {
    toml::from_str::<Value>(&format!("value = {toml}")).unwrap()["value"].take()
}

/// Validates by the keywords that [`document`] uses, and refuses to guess at any other.
fn allows(schema: &Value, value: &Value) -> bool {
    schema.as_object().unwrap().iter().all(|(keyword, rule)| {
        let mut listed = rule.as_array().into_iter().flatten();
        let mut entries = value.as_object().into_iter().flatten();
        match keyword.as_str() {
            "$schema" | "title" | "description" | "default" => true,
            "type" => match value {
                Value::Null => false,
                Value::Bool(_) => rule == "boolean",
                Value::Number(number) => rule == "number" || rule == "integer" && number.is_i64(),
                Value::String(_) => rule == "string",
                Value::Array(_) => rule == "array",
                Value::Object(_) => rule == "object",
            },
            "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
            "maximum" => !value.is_number() || value.as_f64() <= rule.as_f64(),
            "enum" => listed.any(|choice| choice == value),
            "anyOf" => listed.any(|option| allows(option, value)),
            "required" => listed.all(|name| value.get(name.as_str().unwrap()).is_some()),
            "items" => value.as_array().into_iter().flatten().all(|item| allows(rule, item)),
            "properties" => {
                entries.all(|(name, entry)| rule.get(name).is_none_or(|own| allows(own, entry)))
            }
            "additionalProperties" => entries.all(|(name, entry)| {
                schema["properties"].get(name).is_some() || rule != false && allows(rule, entry)
            }),
            other => panic!("the keyword `{other}` is not validated"),
        }
    })
}

fn read(text: &str) -> Result<Config, String> {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("packages/api")).unwrap();
    Config::parse(Path::new("incisor.toml"), text, root.path()).map_err(|error| error.message)
}

/// Makes a whole file round one value.
type FileWith<'a> = dyn Fn(Value) -> Value + 'a;

/// Calls `visit` with each key, and with a way to write a whole file in which that key has a value.
fn each_key(section: &Section, place: &FileWith, visit: &mut dyn FnMut(&Key, &FileWith)) {
    for key in section.keys() {
        let file_with = |value| {
            let mut table: Map<_, _> = required(section)
                .map(|other| (other.name.into(), literal(other.example)))
                .collect();
            table.insert(key.name.into(), value);
            place(table.into())
        };
        match key.shape {
            Shape::Table(inner) => each_key(inner, &file_with, visit),
            Shape::Tables(inner) => each_key(inner, &|table| file_with(json!([table])), visit),
            _ => visit(key, &file_with),
        }
    }
}

/// Values at and beyond the edges of what a shape allows.
fn edges(shape: &Shape) -> Vec<Value> {
    match shape {
        Shape::Number(range) | Shape::Integer(range) => {
            let ends = [range.start() - 1.0, *range.start(), *range.end(), range.end() + 1.0];
            let number = |end: f64| if end.fract() == 0.0 { json!(end as i64) } else { json!(end) };
            ends.into_iter().filter(|end| end.is_finite()).map(number).collect()
        }
        Shape::Choice(names) => names().into_iter().chain(["other"]).map(Value::from).collect(),
        Shape::Either(first, second) => [edges(first), edges(second)].concat(),
        Shape::List(item) => edges(item),
        _ => Vec::new(),
    }
}

#[test]
fn the_schema_and_the_reader_agree_on_every_type_range_and_choice() {
    // These are about a key's company, or the form of its text. The schema says nothing of either.
    const BEYOND_THE_SCHEMA: [&str; 7] = [
        "is not a folder",
        "has no `",
        "needs a `command`",
        "names no symbol",
        "is not a JavaScript, TypeScript or Python file",
        "no HTTP address",
        "nor an address",
    ];
    let (schema, mut tried) = (document(), 0);
    each_key(&FILE, &|file| file, &mut |key, file_with| {
        let example = literal(key.example);
        assert!(allows(&schema, &file_with(example.clone())), "the example of `{}`", key.name);
        let types = ["true", "2", "2.5", "'a'", "['a']", "[true]", "{ a = 'b' }", "{ a = 1 }"];
        for value in types.map(literal).into_iter().chain(edges(&key.shape)).chain([example]) {
            let file = file_with(value);
            let text = toml::to_string(&file).unwrap();
            let refusal = read(&text).err();
            let is_excused = |why: &String| BEYOND_THE_SCHEMA.iter().any(|part| why.contains(part));
            match allows(&schema, &file) {
                true => assert!(
                    refusal.iter().all(is_excused),
                    "only the schema takes:\n{text}{refusal:?}"
                ),
                false => assert!(refusal.is_some(), "only the reader takes:\n{text}"),
            }
            tried += 1;
        }
    });
    assert!(tried > 500, "{tried}");
}

#[test]
fn the_stated_defaults_of_mutate_are_those_of_the_reader() {
    let settings = |text: &str| format!("{:?}", read(text).unwrap().mutate);
    let stated = MUTATE.keys().filter_map(|key| match key.absent {
        Absent::Is(value) => Some(format!("{} = {value}\n", key.name)),
        _ => None,
    });
    assert_eq!(settings(&format!("[mutate]\n{}", stated.collect::<String>())), settings(""));
}

#[test]
fn the_schema_and_the_reader_refuse_an_unknown_or_a_missing_key() {
    for text in
        ["other = 1", "[mutate]\nother = 1", "[model.sweep]\ncache = true", "[[mutant]]\nid = 'a'"]
    {
        assert!(read(text).is_err(), "{text}");
        assert!(!allows(&document(), &toml::from_str(text).unwrap()), "{text}");
    }
}

#[test]
fn the_schema_and_the_reader_take_every_example_of_the_manual() {
    let (schema, mut examples) = (document(), 0);
    let entries = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let pages = entries(&super::docs()).flat_map(|folder| entries(&folder));
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        for rest in fs::read_to_string(&page).unwrap().split("```toml\n").skip(1) {
            let text = rest.split("```").next().unwrap();
            assert_eq!(read(text).err(), None, "{}:\n{text}", page.display());
            assert!(allows(&schema, &toml::from_str(text).unwrap()), "{}:\n{text}", page.display());
            examples += 1;
        }
    }
    assert!(examples >= 10, "{examples}");
}
