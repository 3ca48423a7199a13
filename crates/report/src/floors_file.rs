//! The committed `mutation-floors.json`.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use incisor_model::{Area, DEFAULT_AREA, Floors, Result};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::document::{Document, pretty};

const REMEDY: &str =
    r#"Write it like this: {"version": 1, "default": 55, "floors": {"src/auth/": 60}}"#;

pub struct FloorsFile {
    pub floors: Floors,
    /// With whatever else its authors keep in it.
    whole: Value,
    crlf: bool,
}

#[derive(Deserialize)]
struct Fields {
    version: Option<f64>,
    default: Percentage,
    floors: Areas,
}

impl FloorsFile {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path, "a floors file", REMEDY)?;
        let (whole, fields): (Value, Fields) = (document.json()?, document.json()?);
        if !whole.is_object() || fields.version.is_some_and(|version| version != 1.0) {
            return Err(document.malformed("this incisor reads an object of version 1"));
        }
        let floors = Floors { default: fields.default.0, areas: fields.floors.0 };
        Ok(Self { floors, whole, crlf: document.text.contains("\r\n") })
    }

    /// The file's new text, if any floor can be raised.
    pub fn raised(&self, areas: &[Area<'_>], today: &str) -> Option<String> {
        let mut whole = self.whole.clone();
        for area in areas {
            let Some(floor) = area.raised_floor() else { continue };
            let slot = if area.name == DEFAULT_AREA {
                &mut whole["default"]
            } else {
                &mut whole["floors"][area.name]
            };
            *slot = if floor.fract() == 0.0 { json!(floor as u8) } else { json!(floor) };
        }
        (whole != self.whole).then(|| {
            whole["updated_at"] = json!(today);
            pretty(&whole).replace('\n', if self.crlf { "\r\n" } else { "\n" })
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Percentage(f64);

impl TryFrom<f64> for Percentage {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let valid = (0.0..=100.0).contains(&number);
        valid
            .then_some(Self(number))
            .ok_or_else(|| format!("the floor {number} is not from 0 to 100"))
    }
}

/// Read by hand, since a map would let the second floor of an area replace the first in silence.
struct Areas(Vec<(String, f64)>);

impl<'de> Deserialize<'de> for Areas {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Areas {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object from paths to floors")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        let mut prefixes = HashSet::new();
        while let Some((name, Percentage(floor))) = map.next_entry::<String, _>()? {
            let prefix = Floors::prefix(&name);
            if prefix.contains('*') || name == DEFAULT_AREA {
                return Err(A::Error::custom(format!(
                    "`{name}` is not the path of a file or folder"
                )));
            }
            if !prefixes.insert(prefix) {
                return Err(A::Error::custom(format!("`{name}` has two floors")));
            }
            self.0.push((name, floor));
        }
        Ok(self)
    }
}
