//! Reads a value for each feature, from JSON or from a spreadsheet's CSV.

use std::path::Path;

use incisor_model::{Error, Result};
use serde_json::{Map, Value};

use super::{is_same, number};
use crate::document::Document;

const WHAT: &str = "a values file";
const REMEDY: &str =
    r#"Write JSON like {"F01": 8, "F02": 2.5}, or CSV with the columns `feature` and `value`."#;

// Names of columns and keys, the likeliest first.
const ID: &[&str] = &["featureid", "id", "feature", "key", "spec", "name"];
const VALUE: &[&str] = &["value", "businessvalue", "featurevalue", "score", "weight", "points"];
const TITLE: &[&str] = &["title", "name", "featurename", "feature"];
const BLANK: &[&str] = &["", "-", "–", "?", "n/a", "na", "#n/a", "null", "none", "tbd"];

pub struct Valued {
    pub id: String,
    pub title: String,
    pub value: Option<f64>,
}

/// One feature, as it was written.
struct Entry {
    line: Option<u64>,
    id: String,
    title: String,
    value: Value,
}

pub fn read_values(path: &Path) -> Result<Vec<Valued>> {
    let document = Document::read(path, WHAT, REMEDY)?;
    let (entries, usual_mark) = if document.text.trim_start().starts_with(['{', '[']) {
        (from_json(&document.json()?), Some('.'))
    } else {
        from_csv(&document)?
    };
    if entries.is_empty() {
        return Err(document.malformed("it gives no feature a value"));
    }

    let mark = entries.iter().find_map(|it| number::decimal_mark(it.value.as_str()?));
    let mut values: Vec<Valued> = Vec::new();
    for Entry { line, id, title, value } in entries {
        let fault = |why: String| fault(&document, line, &why);
        let value = match value {
            Value::Null => None,
            Value::Number(it) if it.as_f64() >= Some(0.0) => it.as_f64(),
            Value::String(text) if BLANK.contains(&&*text.trim().to_lowercase()) => None,
            other => {
                let text = other.as_str().map_or_else(|| other.to_string(), String::from);
                let parsed = number::parse(&text, mark.or(usual_mark));
                Some(parsed.map_err(|why| fault(format!("the value `{text}` of `{id}` {why}")))?)
            }
        };
        if values.iter().any(|it| is_same(&it.id, &id)) {
            return Err(fault(format!("`{id}` is listed twice")));
        }
        values.push(Valued { id, title, value });
    }
    Ok(values)
}

fn fault(document: &Document<'_>, line: Option<u64>, why: &str) -> Error {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    Error::input(format!("{}{line}: {why}", document.path.display()), REMEDY)
}

/// Where the likeliest of `wanted` is. Case, punctuation and a unit in brackets do not count.
fn find<'a>(names: impl Iterator<Item = &'a String>, wanted: &[&str]) -> Option<usize> {
    let letters = |name: &String| {
        let name = name.split(['(', '[']).next().unwrap_or_default();
        name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    };
    let names: Vec<String> = names.map(letters).collect();
    wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted))
}

fn field<'a>(object: &'a Map<String, Value>, wanted: &[&str]) -> Option<&'a Value> {
    object.values().nth(find(object.keys(), wanted)?)
}

/// A map or a list of features, at the top or under any one key.
fn from_json(json: &Value) -> Vec<Entry> {
    let entry = |id: Option<&str>, json: &Value| {
        let text = |wanted| field(json.as_object()?, wanted)?.as_str();
        let id = id.or_else(|| text(ID))?.trim().to_owned();
        let value = json.as_object().map_or(Some(json), |object| field(object, VALUE))?.clone();
        let title = text(TITLE).filter(|title| title.trim() != id).unwrap_or_default().into();
        Some(Entry { line: None, id, title, value })
    };
    match json {
        Value::Array(all) => all.iter().filter_map(|it| entry(None, it)).collect(),
        Value::Object(map) => {
            let named = ["features", "values", "estimates"].iter().find_map(|key| map.get(*key));
            if let Some(inner) = named.filter(|it| it.is_object() || it.is_array()) {
                return from_json(inner);
            }
            let keyed = map.iter().filter(|(key, _)| !key.starts_with('$'));
            let here: Vec<_> = keyed.filter_map(|(id, it)| entry(Some(id), it)).collect();
            let count = here.iter().filter(|it| !it.value.is_array()).count();
            let is_feature = |it: &Value| it.as_object().and_then(|it| field(it, VALUE)).is_some();
            let inner =
                map.values().filter(|it| !is_feature(it)).map(from_json).max_by_key(Vec::len);
            inner.filter(|inner| !inner.is_empty() && inner.len() >= count).unwrap_or(here)
        }
        _ => Vec::new(),
    }
}

struct Row {
    line: u64,
    /// Up to the last that is not empty.
    cells: Vec<String>,
}

struct Layout {
    first_row: usize,
    width: usize,
    id: usize,
    value: usize,
    title: Option<usize>,
}

/// With the decimal mark that the separator implies.
fn from_csv(document: &Document<'_>) -> Result<(Vec<Entry>, Option<char>)> {
    let tables = b";\t,|".map(|separator| (separator, rows(&document.text, separator)));
    let with = |layout: fn(&[Row]) -> Option<Layout>| {
        tables.iter().find_map(|(separator, rows)| Some((*separator, rows, layout(rows)?)))
    };
    let (separator, rows, layout) = with(by_header)
        .or_else(|| with(of_two_columns))
        .ok_or_else(|| document.malformed("no row names the columns `feature` and `value`"))?;
    let mut entries = Vec::new();
    for Row { line, cells } in &rows[layout.first_row..] {
        let cell = |at: usize| cells.get(at).cloned().unwrap_or_default();
        if cells.len() > layout.width {
            let why = "this row has too many cells; put a value with a comma in quotes";
            return Err(fault(document, Some(*line), why));
        }
        let (id, title) = (cell(layout.id), layout.title.map(cell).unwrap_or_default());
        let is_repeated_header = layout.first_row > 0 && *cells == rows[layout.first_row - 1].cells;
        if !id.is_empty() && !id.starts_with('#') && !is_repeated_header {
            entries.push(Entry { line: Some(*line), id, title, value: cell(layout.value).into() });
        }
    }
    Ok((entries, (separator == b',').then_some('.')))
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let row = |record: csv::StringRecord| {
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Row { line: record.position().map_or(0, csv::Position::line), cells }
    };
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    builder.from_reader(text.as_bytes()).into_records().flatten().map(row).collect()
}

fn by_header(rows: &[Row]) -> Option<Layout> {
    rows.iter().enumerate().find_map(|(at, Row { cells, .. })| {
        let (id, value) = (find(cells.iter(), ID)?, find(cells.iter(), VALUE)?);
        let title = find(cells.iter(), TITLE).filter(|&title| title != id);
        Some(Layout { first_row: at + 1, width: cells.len(), id, value, title })
    })
}

/// Two columns need no header, or may have one in any language.
fn of_two_columns(rows: &[Row]) -> Option<Layout> {
    let at = rows.iter().position(|row| row.cells.len() > 1)?;
    let [_, second] = rows[at].cells.as_slice() else { return None };
    let is_header =
        second.contains(char::is_alphabetic) && number::parse(second, Some('.')).is_err();
    Some(Layout { first_row: at + usize::from(is_header), width: 2, id: 0, value: 1, title: None })
}
