//! `canonical.json`: what a cell's defect is, where it is, and where the cell came from.

use incisor_model::Band;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

pub(super) const VERSION: u32 = 1;

/// The first and the last line, counted from 1.
pub type Lines = (u32, u32);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Canonical {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// The folder's name, if absent.
    #[serde(default, deserialize_with = "or_default")]
    pub id: String,
    #[serde(default = "security")]
    pub domain: String,
    pub class: String,
    /// The band that is expected to catch it.
    pub band: Band,
    #[serde(default, deserialize_with = "or_default")]
    pub shape: Shape,
    #[serde(default, deserialize_with = "or_default")]
    pub file: String,
    /// 0 if it is not known.
    #[serde(default, deserialize_with = "or_default")]
    pub line: u32,
    #[serde(default, deserialize_with = "or_default")]
    pub fix_sha: String,
    /// A name, or prose.
    #[serde(default, deserialize_with = "or_default")]
    pub canonical_symbol: String,
    #[serde(default, deserialize_with = "or_default")]
    pub why: String,
    /// Whether imports must be followed to see the defect.
    #[serde(default, deserialize_with = "truthy", skip_serializing_if = "std::ops::Not::not")]
    pub requires_resolution: bool,
    /// Whether `file` is a library's, so that what its callers pass is not trusted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub library: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synthetic: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labelled_by: Option<String>,
    #[serde(default, deserialize_with = "weaknesses", skip_serializing_if = "Vec::is_empty")]
    pub cwe: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
    /// The commit of the vulnerable side. If absent, the fix's first parent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vuln_sha: Option<String>,
    /// The faulty lines of `file`, on the vulnerable side.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Lines>,
    /// What the fix renamed `file` to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safe_file: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub safe_lines: Vec<Lines>,
    /// The definitions that are needed to see the defect, on the vulnerable side.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<Dependency>,
    /// How many secrets were replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scrubbed: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    pub file: String,
    #[serde(default, deserialize_with = "ranges")]
    pub lines: Vec<Lines>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    #[default]
    SingleFile,
    CrossFile,
    ImportedInsecureDefault,
    /// A word of somebody else's corpus.
    Other(String),
}

impl Canonical {
    /// `lines`, or else `line`. Empty if the place is not known.
    pub fn faulty_lines(&self) -> Vec<Lines> {
        let alone = self.lines.is_empty() && self.line > 0;
        if alone { vec![(self.line, self.line)] } else { self.lines.clone() }
    }

    /// The path of `file` on the safe side.
    pub fn fixed_file(&self) -> &str {
        self.safe_file.as_deref().unwrap_or(&self.file)
    }
}

impl Shape {
    pub fn name(&self) -> &str {
        match self {
            Self::SingleFile => "single-file",
            Self::CrossFile => "cross-file",
            Self::ImportedInsecureDefault => "imported-insecure-default",
            Self::Other(name) => name,
        }
    }

    /// In any letter case, with any separator between the words.
    pub fn parse(text: &str) -> Self {
        let letters = |text: &str| text.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let known = [Self::SingleFile, Self::CrossFile, Self::ImportedInsecureDefault];
        let meant = known.into_iter().find(|it| letters(it.name()) == letters(text));
        meant.unwrap_or_else(|| Self::Other(text.into()))
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::parse(&text))
    }
}

pub(super) fn security() -> String {
    "security".into()
}

/// Takes `null` for an absent value.
pub(super) fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Some corpora name what must be resolved, instead of saying that something must.
fn truthy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => false,
        Value::Bool(is_so) => is_so,
        Value::String(text) => !text.is_empty() && !text.eq_ignore_ascii_case("false"),
        Value::Array(items) => !items.is_empty(),
        other => other != 0,
    })
}

/// `79`, `"CWE-079"`, or a list of those.
pub(super) fn weaknesses<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    let number = |value: Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_ascii_uppercase);
        let digits = text.trim().trim_start_matches("CWE").trim_start_matches(['-', ' ']);
        digits.parse().map_err(|_| de::Error::custom(format!("{value} is no CWE, like \"CWE-79\"")))
    };
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(Vec::new()),
        Value::Array(all) => all.into_iter().map(number).collect(),
        one => Ok(vec![number(one)?]),
    }
}

/// One range, or a list of them.
fn ranges<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Lines>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "lines must be written like [[3, 7], [12, 12]]")]
    enum Written {
        Several(Vec<Lines>),
        One(Lines),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Several(all) => all,
        Written::One(lines) => vec![lines],
    })
}
