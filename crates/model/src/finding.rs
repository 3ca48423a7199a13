//! A defect that a detector saw in the code as it is.

use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    Generalist,
    Orchestrated,
    Deterministic,
}

impl Band {
    pub const ALL: [Self; 3] = [Self::Generalist, Self::Orchestrated, Self::Deterministic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Generalist => "generalist",
            Self::Orchestrated => "orchestrated",
            Self::Deterministic => "deterministic",
        }
    }

    /// By name in any letter case, or by number from 1.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_meant = |(at, band): &(usize, Self)| {
            text.eq_ignore_ascii_case(band.name()) || text.parse() == Ok(at + 1)
        };
        Self::ALL.into_iter().enumerate().find(is_meant).map(|(_, band)| band)
    }

    pub fn needs_model(self) -> bool {
        self != Self::Deterministic
    }
}

impl<'de> Deserialize<'de> for Band {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a band's name or number")]
        enum Written {
            Name(String),
            Number(u64),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Name(name) => name,
            Written::Number(number) => number.to_string(),
        };
        Self::parse(&text).ok_or_else(|| {
            let bands = "generalist, orchestrated and deterministic, or 1, 2 and 3";
            de::Error::custom(format!("`{text}` is no band; the bands are {bands}"))
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub const ALL: [Self; 5] = [Self::Info, Self::Low, Self::Medium, Self::High, Self::Critical];

    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }

    /// Also takes the words of SARIF, ast-grep and advisories, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "hint" | "none" => Some(Self::Info),
            "note" => Some(Self::Low),
            "warning" | "moderate" => Some(Self::Medium),
            "error" => Some(Self::High),
            name => Self::ALL.into_iter().find(|severity| severity.name() == name),
        }
    }
}

impl<'de> Deserialize<'de> for Severity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| {
            let names = "info, low, medium, high and critical";
            de::Error::custom(format!("`{text}` is no severity; the severities are {names}"))
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The detector's id.
    pub id: String,
    pub domain: String,
    pub class: String,
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    pub text: String,
    pub resolution: String,
    pub band: Band,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rolls_found: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// Tells apart one detector's findings on one line: an advisory and its package, a rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// How control reaches the defect, from the entry point on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Step>,
    /// As in `CWE-78`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwe: Option<String>,
    /// How untrusted data reaches the defect, from its source on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flow: Vec<Step>,
    /// A candidate on which the model gave no verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unverified: bool,
    /// Stays the same when lines move.
    #[serde(default)]
    pub fingerprint: String,
}

impl Finding {
    /// The way to the defect, of data or else of control.
    pub fn steps(&self) -> &[Step] {
        if self.flow.is_empty() { &self.path } else { &self.flow }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub file: String,
    pub line: u32,
    pub text: String,
}
